import { type Call, clock, type Place, type Turn } from "./turn.ts";

type Layout = "bare" | "envelope" | "paginated";

export function codexRecords(layout: Layout): (turns: Turn[], place: Place) => object[] {
  return (turns, { id, cwd }) => {
    const now = clock();
    const records: object[] = [];
    const add = (type: string, payload: object, turn?: Turn): void => {
      const ordinal = layout === "paginated" ? { ordinal: records.length } : {};
      if (layout !== "bare") records.push({ timestamp: now(turn), ...ordinal, type, payload });
      else if (type !== "event_msg") records.push(payload);
    };
    const git = { branch: "main" };
    add("session_meta", layout === "bare" ? { id, timestamp: now(), instructions: null, git } : { id, cwd, git });
    const context = `<environment_context>\n  <cwd>${cwd}</cwd>\n</environment_context>`;
    add("response_item", { type: "message", role: "user", content: [{ type: "input_text", text: context }] });
    for (const [number, turn] of turns.entries()) {
      const item = (payload: object): void => add("response_item", payload, turn);
      const echo = (legacy: string, type: string, text: string): void => {
        const completed = { type: "item_completed", item: { type, content: [{ type: "text", text }] } };
        add("event_msg", layout === "paginated" ? completed : { type: legacy, message: text }, turn);
      };
      const image = turn.image ? [{ type: "input_image", image_url: `data:image/png;base64,${turn.image}` }] : [];
      item({ type: "message", role: "user", content: [{ type: "input_text", text: turn.prompt }, ...image] });
      echo("user_message", "UserMessage", turn.prompt);
      const pairs = (turn.calls ?? []).map((call, position) => pairOf(call, `call_${number}_${position}`, layout));
      for (const [call] of pairs) item(call);
      for (const [, output] of pairs) item(output);
      if (turn.thinking) {
        add("event_msg", { type: "agent_reasoning", text: turn.thinking }, turn);
        item({
          type: "reasoning",
          summary: [{ type: "summary_text", text: turn.thinking }],
          encrypted_content: turn.thinking,
        });
      }
      echo("agent_message", "AgentMessage", turn.reply);
      item({ type: "message", role: "assistant", content: [{ type: "output_text", text: turn.reply }] });
      add("event_msg", { type: "task_complete", last_agent_message: turn.reply }, turn);
      if (turn.undone) add("event_msg", { type: "thread_rolled_back", num_turns: 1 });
    }
    return records;
  };
}

function pairOf(call: Call, call_id: string, layout: Layout): [call: object, output: object] {
  const [text, exit_code] = "command" in call ? [call.output, call.exitCode] : [`Success. Updated:\nA ${call.path}`, 0];
  const header = `Chunk ID: 1a2b3c\nWall time: 0.1 seconds\nProcess exited with code ${exit_code}\nOutput:\n`;
  const output = layout === "bare" ? JSON.stringify({ output: text, metadata: { exit_code } }) : header + text;
  const patch = "path" in call && `*** Begin Patch\n*** Add File: ${call.path}\n+${call.text}\n*** End Patch`;
  const command = "command" in call ? ["bash", "-lc", call.command] : ["apply_patch", patch];
  const [name, args] = layout === "bare" ? ["shell", { command }] : ["exec_command", { cmd: command[2] }];
  if (patch && layout !== "bare") {
    return [
      { type: "custom_tool_call", call_id, name: "apply_patch", input: patch },
      { type: "custom_tool_call_output", call_id, output: `Exit code: 0\nWall time: 0 seconds\nOutput:\n${text}` },
    ];
  }
  return [
    { type: "function_call", call_id, name, arguments: JSON.stringify(args) },
    { type: "function_call_output", call_id, output },
  ];
}
