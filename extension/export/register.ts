import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";

export function registerExport(_pi: ExtensionAPI, _host: unknown): void {}
