// Written out as plain JSON Schema: the task operations' own schemas would cost each request thousands of tokens.
import type { ToolDefinition } from "@mariozechner/pi-coding-agent";

const TOOL_STEPS = ["state", "search", "decision", "blocker", "action", "test", "resolve", "complete"] as const;
export const COMMAND_STEPS = [...TOOL_STEPS.filter((step) => step !== "test"), "list", "start", "done"];

export const TASK_TOOL: ToolDefinition = {
  name: "handoff_task",
  label: "Task",
  description:
    "This project's live task, shared with other agents. Read its state or search it; record a decision, blocker, action or test (text: the command); resolve a blocker or complete an action by id.",
  parameters: {
    type: "object",
    properties: {
      op: { type: "string", enum: TOOL_STEPS },
      text: { type: "string" },
      id: { type: "integer" },
      passed: { type: "boolean" },
      task: { type: "string", description: "If several are live" },
    },
    required: ["op"],
  },
  async execute(_id, step, _signal, _onUpdate, ctx) {
    const text = await (await import("./steps.ts")).runStep(step, ctx);
    return { content: [{ type: "text", text }], details: undefined };
  },
};
