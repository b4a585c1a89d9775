// A second thread only ever saves time: what it has no room for, or has not finished, the first one does itself.
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { packageRoot } from "../base/installation.ts";

const BATCHES_AHEAD = 6;

/** The script answers each input on `workerData.port`, in order. */
export interface ThreadScript {
  file: string;
  settings: unknown;
  /** How many unfinished jobs it may hold. */
  jobsAhead: number;
  youngGenerationMb?: number;
}

export interface Job<Input, Output> {
  input: Input;
  done(output: Output): void;
}

export interface SecondThread<Work> {
  /** Says whether it took the job. */
  offer(job: Work): boolean;
  /** Calls `done` for the jobs that it has finished. */
  collect(): void;
  /** Gives back the last job that it has not finished. Offer it none after this. */
  takeBack(): Work | undefined;
  stop(): void;
}

/** `patterns` are the user's own kinds of secret. */
export function encoderThread(patterns: readonly string[]): ThreadScript {
  const file = join(packageRoot(), "dist", "encoder-thread.js");
  return { file, settings: patterns, jobsAhead: BATCHES_AHEAD, youngGenerationMb: 8 };
}

export function startSecondThread<Work extends Job<unknown, unknown>>(script: ThreadScript): SecondThread<Work> | null {
  const { file, settings, jobsAhead, youngGenerationMb } = script;
  if (availableParallelism() < 2) return null;
  // Loaded here, since a small export never needs it.
  const { MessageChannel, receiveMessageOnPort, Worker } = process.getBuiltinModule("node:worker_threads");
  const { port1: port, port2 } = new MessageChannel();
  const worker = new Worker(file, {
    workerData: { port: port2, settings },
    transferList: [port2],
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: youngGenerationMb },
  });
  worker.on("error", () => {}).unref();
  const waiting: Work[] = [];
  const collect = (): void => {
    for (let reply = receiveMessageOnPort(port); reply; reply = receiveMessageOnPort(port))
      waiting.shift()?.done(reply.message);
  };
  return {
    offer(job) {
      collect();
      if (waiting.length >= jobsAhead) return false;
      port.postMessage(job.input);
      waiting.push(job);
      return true;
    },
    collect,
    takeBack() {
      collect();
      return waiting.pop();
    },
    stop() {
      port.close();
      void worker.terminate();
    },
  };
}
