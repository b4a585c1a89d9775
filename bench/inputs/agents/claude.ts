import { clock, type Place, type Turn } from "./turn.ts";

export function claudeRecords(turns: Turn[], { id, cwd }: Place): object[] {
  const now = clock();
  const records: object[] = [{ type: "permission-mode", permissionMode: "default", sessionId: id }];
  const shared = { isSidechain: false, cwd, sessionId: id, version: "2.1.132", gitBranch: "main" };
  let leaf: string | null = null;
  for (const [number, turn] of turns.entries()) {
    const add = (type: string, content: object[], parentUuid = leaf): string => {
      leaf = `u${records.length}`;
      records.push({ parentUuid, ...shared, type, uuid: leaf, timestamp: now(turn), message: { role: type, content } });
      return leaf;
    };
    const before: string | null = leaf;
    const source = { type: "base64", media_type: "image/png", data: turn.image };
    add("user", [{ type: "text", text: turn.prompt }, ...(turn.image ? [{ type: "image", source }] : [])]);
    const callers = (turn.calls ?? []).map((call, position) => {
      const tool =
        "command" in call
          ? { name: "Bash", input: { command: call.command } }
          : { name: "Write", input: { file_path: `${cwd}/${call.path}`, content: call.text } };
      return add("assistant", [{ type: "tool_use", id: `toolu_${number}_${position}`, ...tool }]);
    });
    for (const [position, call] of (turn.calls ?? []).entries()) {
      const is_error = "command" in call && call.exitCode !== 0;
      const content = "command" in call ? (is_error ? `Exit code ${call.exitCode}\n` : "") + call.output : "Wrote it.";
      add(
        "user",
        [{ type: "tool_result", tool_use_id: `toolu_${number}_${position}`, content, is_error }],
        callers[position],
      );
    }
    if (turn.thinking) add("assistant", [{ type: "thinking", thinking: turn.thinking, signature: turn.thinking }]);
    add("assistant", [{ type: "text", text: turn.reply }]);
    if (turn.undone) leaf = before;
  }
  return records;
}
