// The script of the second thread, which reads sessions while the first one writes the index.
import { type MessagePort, workerData } from "node:worker_threads";
import type { ReadJob } from "./read.ts";

const { port, settings: patterns }: { port: MessagePort; settings: string[] } = workerData;
const reader = (await import("./read.ts")).sourceReader(patterns);
let previous = Promise.resolve();

port.on("message", (job: ReadJob) => {
  // Answers must keep their order. With none, the first thread reads the session itself and tells why that fails.
  previous = previous.then(async () => port.postMessage(await reader.read(job).catch(() => null)));
});
