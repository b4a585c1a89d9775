import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";
import { adoptRememberedPlaces } from "../../shared/base/environment.ts";
import { defineOperation } from "../../shared/base/operation.ts";
import { answerMark, MARK_CHECK_MS } from "../../shared/base/unkept.ts";
import { repositoryHome } from "../../shared/base/workspace.ts";
import { note } from "../cli/output.ts";
import { serverFactory } from "./server.ts";
import { ALL_GROUPS, toolsOf } from "./tools.ts";

export const serveStdioOperation = defineOperation({
  name: "handoff_serve_stdio",
  description: "Serve MCP on standard input and output.",
  class: "action",
  input: z.object({ tools: z.string().default(ALL_GROUPS).describe("the groups of tools to serve") }),
  run({ tools }, place) {
    adoptRememberedPlaces();
    serveStdio(serverFactory(toolsOf(tools), place), { onerror });
    keepForSandbox(place.workspace);
  },
  cli: { name: "serve-stdio", fields: { tools: { flag: "--tools <groups>" } } },
});

/** An agent starts its servers outside the sandbox of its commands, so we can keep what those could not. */
function keepForSandbox(workspace: string): void {
  if (repositoryHome(workspace) === workspace) return;
  const keep = async (): Promise<void> => (await import("../cli/keep.ts")).keepStoredWork(workspace);
  setInterval(() => answerMark(workspace, keep).catch(onerror), MARK_CHECK_MS).unref();
}

/** The message of a schema error is pages of JSON. */
function onerror(error: Error): void {
  note(`handoff: ${"issues" in error ? "Skipped a line that is not a JSON-RPC message." : error.message}`);
}
