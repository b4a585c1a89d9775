import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";

export function registerReceiving(_pi: ExtensionAPI): void {}
