import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";

export function registerTasks(_pi: ExtensionAPI): void {}
