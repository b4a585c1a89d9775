// Any program that reads a prompt on stdin and answers on stdout can write the briefing.
import { spawn } from "node:child_process";
import type { BriefingModel } from "../../shared/briefing/model.ts";
import { tail } from "../../shared/text/clip.ts";

const REPLY_LIMIT = 1_000_000;
const STDERR_KEPT = 2000;

/** The user typed `line`, so their shell runs it. No session text is ever part of it. */
export function commandModel(line: string): BriefingModel {
  // A line that starts with an assignment may hold a secret, so it names no program.
  const program = /^\s*["']?(?:[^\s=]*[\\/])?([\w.-]+)["']?(?:\s|$)/.exec(line)?.[1];
  return {
    id: `command/${program ?? "shell"}`,
    ask: ({ system, prompt, signal }) => run(line, `${system}\n\n${prompt}\n`, signal),
  };
}

function run(line: string, input: string, signal: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    const ownGroup = process.platform !== "win32";
    const child = spawn(line, { shell: true, detached: ownGroup, windowsHide: true });
    let reply = "";
    let errors = "";
    const stop = (): void => {
      for (const stream of child.stdio) stream?.destroy();
      try {
        // The whole group goes, or the shell's children would outlive the deadline.
        if (child.pid !== undefined) process.kill(ownGroup ? -child.pid : child.pid, "SIGKILL");
      } catch {
        // It has ended already.
      }
    };
    signal.addEventListener("abort", stop, { once: true });
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      reply += text;
      if (reply.length <= REPLY_LIMIT) return;
      reject(new Error("it printed more than 1 MB"));
      stop();
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      errors += errors.length < REPLY_LIMIT ? text : "";
    });
    // A program that closes stdin early is judged by what it prints.
    child.stdin.on("error", () => {}).end(input);
    child.on("error", reject).on("close", (code, killedBy) => {
      signal.removeEventListener("abort", stop);
      const lastLine = tail(errors.trim().split("\n").at(-1) ?? "", STDERR_KEPT);
      if (code === 0) resolve(reply);
      else
        reject(
          new Error(
            `it ${code === null ? `was ended by ${killedBy}` : `exited with code ${code}`}${lastLine && `: ${lastLine}`}`,
          ),
        );
    });
  });
}
