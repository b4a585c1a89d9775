// Joins each result to its call, and the end of a background command or subagent to its start.
import { type JsonObject, objectOf, objectsOf, stringOf } from "../../schema/json.ts";
import type { ToolOutcome } from "../../schema/session.ts";
import { callText, replacementText } from "../../schema/tool-text.ts";
import { ended, exited, OTHER_ACTION } from "../reading/actions.ts";
import { type Call, trackBackground } from "../reading/background.ts";
import { callEvent, contextEvent, type EventBody, resultEvent } from "../reading/events.ts";
import { inside } from "../reading/wrappers.ts";
import type { Subagents } from "./subagents.ts";
import { actionOf, readResult } from "./tools.ts";

const TASK_ID = /^(?:task_)?id: ([\w-]+)/m;
const OUTPUT_TAIL = /<output-tail truncated="(\w+)">([^<]*)</;
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", quot: '"', apos: "'", amp: "&" };
const ENDINGS = new Map<unknown, ToolOutcome>([
  ["completed", ended("ok")],
  ["failed", ended("error")],
  ["cancelled", ended("interrupted")],
]);

export interface Calls {
  call(functionCall: JsonObject): EventBody;
  /** `details` is the harness's own account of the call that it names. */
  results(parts: JsonObject[], details: JsonObject): EventBody[];
  notification(text: string): EventBody;
}

export function trackCalls(session: { cwd: string | null }, subagents: Subagents): Calls {
  const open = new Map<string | null, Call & { args: JsonObject }>();
  const background = trackBackground(subagents.claim);

  const result = (response: JsonObject, parts: JsonObject[], details: JsonObject): EventBody => {
    const id = stringOf(response.id);
    const { args, ...call } = open.get(id) ?? {
      name: stringOf(response.name) ?? "tool",
      id,
      action: OTHER_ACTION,
      args: {},
    };
    open.delete(id);
    const { output, outcome } = readResult(call, args, parts, (details.callId ?? id) === id ? details : {});
    const event = resultEvent(call.name, id, output, outcome);
    if (outcome.status === "running") background.start(TASK_ID.exec(output)?.[1], call);
    else if (event.tool && call.action.type === "subagent") event.tool.delegated = subagents.claim(call);
    else if (call.name === "task_stop" && outcome.status === "ok")
      background.report(event, args.task_id, ended("interrupted"));
    return event;
  };

  return {
    call(functionCall) {
      const id = stringOf(functionCall.id);
      // A tool whose schema was not sent is called through another.
      const bridged = functionCall.name === "tool_call" ? objectOf(functionCall.args) : {};
      const name = stringOf(bridged.name ?? functionCall.name) ?? "tool";
      const args = objectOf(bridged.name ? bridged.arguments : functionCall.args);
      const action = actionOf(name, args, session.cwd);
      open.set(id, { name, id, action, args });
      if (action.type === "subagent") subagents.expect(id);
      const text =
        action.type === "edit" ? replacementText(name, args, "old_string", "new_string") : callText(name, args);
      return callEvent(name, id, text, action);
    },
    results: (parts, details) =>
      objectsOf(parts.map((part) => part.functionResponse)).map((response) => result(response, parts, details)),
    notification(text) {
      const code = inside(text, "exit-code");
      const [tail, isCut, printed = ""] = OUTPUT_TAIL.exec(text) ?? [];
      const event = contextEvent(tail ? unescaped(`${inside(text, "summary") ?? ""}\n${printed}`) : text);
      const ending = ENDINGS.get(inside(text, "status")) ?? null;
      background.report(event, inside(text, "task-id"), code === null ? ending : exited(Number(code)), "replaces");
      if (event.tool && isCut !== "false") Object.assign(event.tool, { sequel: "adds", seenThrough: [["tail", "-0"]] });
      return event;
    },
  };
}

function unescaped(xml: string): string {
  return xml.replace(/&(lt|gt|quot|apos|amp);/g, (entity, name: string) => ENTITIES[name] ?? entity);
}
