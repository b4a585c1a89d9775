// This runs at every start of Pi: a feature registers its names here and imports its work when first used.
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { registerExport } from "./export/register.ts";
import type { Host } from "./host.ts";
import { registerMemory } from "./memory/register.ts";
import { registerReceiving } from "./receiving/register.ts";
import { registerTasks } from "./tasks/register.ts";

export function register(pi: ExtensionAPI, host: Host): void {
  registerExport(pi, host);
  registerReceiving(pi);
  registerMemory(pi);
  registerTasks(pi);
}
