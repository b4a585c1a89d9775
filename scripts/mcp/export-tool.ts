import * as z from "zod";
import { type Choice, chooseSession, sessionSource, workspaceFor } from "../../shared/agents/discovery/choose.ts";
import { sessionLabel, sessionTable } from "../../shared/agents/discovery/table.ts";
import { codeOf, HandoffError, INVALID_INPUT } from "../../shared/base/errors.ts";
import { defineOperation } from "../../shared/base/operation.ts";
import { exportReport } from "../../shared/export/report.ts";
import { offerAfterExport, printedOffer } from "../../shared/memory/filling/offer.ts";
import { liveTaskSummary } from "../../shared/tasks/live-summary.ts";

const CANDIDATES_SHOWN = 8;

/** A server's client names a session of this project by its id, and never by a path. */
export const exportOwnSession = defineOperation({
  name: "handoff_export",
  description: "Write a handoff packet of your session, for another agent to carry on from.",
  class: "generator",
  input: z.object({
    goal: z.string().optional().describe("What the next agent should do"),
    session: z.string().optional().describe('Id, or "latest"; default: your own'),
    out: z.string().optional().describe("Folder in the workspace"),
  }),
  async run({ session: named, goal, out }, { workspace, overrides, session: caller }) {
    const latest = named?.trim().toLowerCase() === "latest";
    const id = latest ? undefined : named;
    const own = named === undefined && caller ? await sessionWithId(workspace, caller.id) : undefined;
    const choice = own ?? (await chooseSession({ workspace, id, latest, confined: true }));
    if ("candidates" in choice) {
      const problem =
        "Your session's id is not known here. Call again with the ID whose first prompt is yours as `session`.";
      throw new HandoffError(
        `${problem}\n${sessionTable(choice.candidates, { most: CANDIDATES_SHOWN })}`,
        INVALID_INPUT,
      );
    }
    const source = await sessionSource(choice.session);
    // An agent waits for the server at each start, and exports in few sessions.
    const { exportSession } = await import("../../shared/export/export-session.ts");
    const result = await exportSession({
      ...source,
      workspace: workspaceFor(choice, workspace),
      goal,
      out,
      findTask: (query) => liveTaskSummary(query, overrides),
    });
    return { session: choice.session, result, offer: await offerAfterExport(result) };
  },
  present: ({ session, result, offer }) =>
    `Exported ${sessionLabel(session)}.\n${exportReport(result)}` +
    (offer ? `\n\nPass this on to the user, and save none of it unless they ask.\n${printedOffer(offer)}` : ""),
});

/** Another client may mean something else by the id that it sends, so one that names no session is passed over. */
async function sessionWithId(workspace: string, id: string): Promise<Choice | undefined> {
  try {
    const choice = await chooseSession({ workspace, id, confined: true });
    return "session" in choice && choice.session.id === id ? choice : undefined;
  } catch (error) {
    if (codeOf(error) === "session_not_found" || codeOf(error) === "ambiguous_session") return undefined;
    throw error;
  }
}
