import { createHash } from "node:crypto";
import { clock, type Place, type Turn } from "./turn.ts";

export function geminiRecords(turns: Turn[], place: Place): object[] {
  const now = clock();
  const lines = turns.flatMap((turn, number) =>
    messagesOf(turn, number, now)
      .flatMap((message): object[] => [
        ...("toolCalls" in message ? [{ ...message, toolCalls: undefined }] : []),
        message,
        { $set: { lastUpdated: now() } },
      ])
      .concat(turn.undone ? { $rewindTo: `prompt-${number}` } : []),
  );
  return [headerOf(place), contextOf(place), ...lines];
}

export function geminiDocument(turns: Turn[], place: Place): object[] {
  const now = clock();
  return [
    {
      ...headerOf(place),
      messages: [contextOf(place), ...turns.flatMap((turn, number) => messagesOf(turn, number, now))],
    },
  ];
}

function headerOf({ id, cwd }: Place): object {
  return { sessionId: id, projectHash: createHash("sha256").update(cwd).digest("hex"), kind: "main" };
}

function contextOf({ cwd }: Place): object {
  const text = `<session_context>\n- **Workspace Directories:**\n  - ${cwd}\n</session_context>`;
  return { id: "context", type: "user", content: [{ text }] };
}

function messagesOf(turn: Turn, number: number, now: (turn: Turn) => unknown): object[] {
  const stamp = (name: string, type: string): object => ({ id: `${name}-${number}`, timestamp: now(turn), type });
  const image = turn.image ? [{ inlineData: { mimeType: "image/png", data: turn.image } }] : [];
  const toolCalls = (turn.calls ?? []).map((call, position) => {
    const id = `call_${number}_${position}`;
    const [name, args, output] =
      "command" in call
        ? [
            "run_shell_command",
            { command: call.command },
            `Output: ${call.output}\n${call.exitCode === 0 ? "" : `Exit Code: ${call.exitCode}\n`}Process Group PGID: 4242`,
          ]
        : ["write_file", { file_path: call.path, content: call.text }, "Wrote it."];
    return { id, name, args, status: "success", result: [{ functionResponse: { id, name, response: { output } } }] };
  });
  const thoughts = turn.thinking ? [{ subject: "Planning", description: turn.thinking }] : [];
  return [
    { ...stamp("prompt", "user"), content: [{ text: turn.prompt }, ...image] },
    ...(toolCalls.length > 0 ? [{ ...stamp("calls", "gemini"), content: "", toolCalls }] : []),
    { ...stamp("reply", "gemini"), content: turn.reply, thoughts },
  ];
}
