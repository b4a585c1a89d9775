// Any program that reads a prompt on stdin and answers on stdout can write the briefing.
import { spawn, spawnSync } from "node:child_process";
import { join } from "node:path";
import type { BriefingModel } from "../../shared/briefing/model.ts";
import { tail } from "../../shared/text/clip.ts";

const REPLY_LIMIT = 1_000_000;
const STDERR_KEPT = 2000;
const WINDOWS = process.platform === "win32";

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
    const child = spawn(line, { shell: true, detached: !WINDOWS, windowsHide: true });
    let reply = "";
    let errors = "";
    const stop = (): void => {
      for (const stream of child.stdio) stream?.destroy();
      try {
        if (child.pid !== undefined) endWithChildren(child.pid);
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

/** Ending the shell alone would let its children outlive the deadline. Windows has no process groups. */
function endWithChildren(pid: number): void {
  if (WINDOWS) {
    const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
    spawnSync(taskkill, ["/pid", String(pid), "/t", "/f"], { windowsHide: true });
  } else process.kill(-pid, "SIGKILL");
}
