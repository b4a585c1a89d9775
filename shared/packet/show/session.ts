// A session's messages as its export would number and redact them, with nothing written.
import { HandoffError } from "../../base/errors.ts";
import { messageIn } from "../../timeline/builder.ts";
import { type SessionById, withTimelineOf } from "../../timeline/read.ts";
import type { Transcript } from "./transcript.ts";

/** `ID/41` stands for the steps of the subagents whose report is message 41. */
const STEPS = /^(.+)\/(\d{1,15})$/;

export function withSessionTranscript<Result>(
  query: SessionById,
  use: (transcript: Transcript) => Result,
): Promise<Result> {
  const [, session = query.id, report] = STEPS.exec(query.id) ?? [];
  return withTimelineOf({ ...query, id: session }, (timeline, { id, agent }) => {
    const steps = report === undefined ? undefined : timeline.steps(Number(report));
    if (steps?.length === 0)
      throw new HandoffError(`Session ${id} has no steps of a subagent behind message ${report}.`, "no_messages");
    const total = (steps ?? timeline.messages).length;
    if (total === 0) throw new HandoffError(`Session ${id} has no messages yet.`, "no_messages");
    return use({
      name: steps ? `The subagent behind #${report} of session ${id} of ${agent}` : `Session ${id} of ${agent}`,
      ids: { packet_id: null, session_id: id },
      reference: { session: steps ? `${id}/${report}` : id },
      foreign: null,
      facts: null,
      total,
      *messages(from, to) {
        if (steps) yield* steps.slice(from - 1, to);
        else for (const stored of timeline.stored(from, to)) yield messageIn(stored);
      },
    });
  });
}
