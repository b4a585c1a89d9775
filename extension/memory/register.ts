import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";

export function registerMemory(_pi: ExtensionAPI): void {}
