import type { Call } from "../call/call.ts";
import { need } from "../call/need.ts";
import { ownRow } from "../call/own-row.ts";
import { write } from "../call/write.ts";
import { checkDecision } from "../decision-id.ts";
import type { Input } from "../declarations/fields.ts";
import type { eventInput } from "../declarations/records.ts";
import type { Outcome } from "../envelope.ts";
import { type Fields, insert, now, update } from "../store/records.ts";
import type { Row } from "../store/rows.ts";
import { decisionFields } from "./decisions.ts";
import { testFields } from "./tests.ts";

type Event = Input<typeof eventInput>;

/** Holds the row of the event's own kind. */
export interface EventData {
  decision?: Row<"decisions">;
  test?: Row<"verified_tests">;
  operation?: Event["operation"];
  blocker?: Row<"blockers">;
}

export function recordEvent(call: Call, event: Event): Promise<Outcome<EventData>> {
  return { decision: recordDecision, test_result: recordTest, blocker: recordBlocker }[event.event_kind](call, event);
}

function recordDecision(call: Call, event: Event): Promise<Outcome<EventData>> {
  need(event, "record a decision", "session", "decision");
  call.warnings.push(...checkDecision(event.decision, event.rationale ?? "", false));
  const { input_tokens, output_tokens, total_tokens } = event;
  const fields = { ...decisionFields(event), input_tokens, output_tokens, total_tokens };
  return write(call, event, (store, by) => {
    const decision = insert(store, "decisions", { ...by, ...fields });
    return { data: { decision }, entity: "decision", operation: "insert", ids: [decision.id] };
  });
}

function recordTest(call: Call, event: Event): Promise<Outcome<EventData>> {
  need(event, "record a test result", "session", "command", "passed");
  const fields = testFields(event);
  return write(call, event, (store, by) => {
    const test = insert(store, "verified_tests", { ...by, ...fields });
    return { data: { test }, entity: "verified_test", operation: "insert", ids: [test.id] };
  });
}

function recordBlocker(call: Call, event: Event): Promise<Outcome<EventData>> {
  need(event, "record a blocker", "operation");
  const { operation, description, blocker_id = 0 } = event;
  need(event, `${operation} a blocker`, operation === "add" ? "description" : "blocker_id");
  const state: Fields<"blockers"> =
    operation === "resolve" ? { status: "resolved", resolved_at: now() } : { status: "open", resolved_at: null };
  return write(call, event, (store, by) => {
    const blocker =
      operation === "add"
        ? insert(store, "blockers", { ...by, description, ...state })
        : update(store, "blockers", ownRow(store, "blockers", "blocker", blocker_id, by.task_ref), state);
    return { data: { operation, blocker }, entity: "blocker", operation, ids: [blocker.id] };
  });
}
