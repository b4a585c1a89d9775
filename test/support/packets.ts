import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { readPacket } from "./pi-session.ts";

/** Every packet in a workspace, oldest first. */
export function packetsOf(workspace) {
  const folder = join(workspace, ".handoffs");
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => !name.startsWith("."))
    .map((name) => readPacket(join(folder, name, "handoff.json")))
    .sort((a, b) => a.source.generated_at.localeCompare(b.source.generated_at));
}
