import * as z from "zod";
import { defineOperation, type Operation } from "../operations/operation.ts";
import type { ExportSettings } from "./options.ts";

/** Exports may not import the task store, so the host hands in `findTask`. */
export function exportOperations(findTask?: ExportSettings["findTask"]): readonly Operation[] {
  return [
    defineOperation({
      name: "handoff_export",
      description: "Write a handoff packet of your session, for another agent to carry on from.",
      class: "generator",
      input: z.object({
        goal: z.string().optional().describe("What the next agent should do"),
        session: z.string().optional().describe('Id, or "latest"; default: your own'),
        out: z.string().optional().describe("Folder in the workspace"),
      }),
      run: async (input, { workspace }) =>
        (await import("./export-found.ts")).exportFound({ ...input, workspace, findTask }),
      present: ({ text }) => text,
    }),
  ];
}
