import type { BriefingMaterial } from "./material.ts";

export function deterministicBriefing({ facts }: BriefingMaterial): string {
  return `## Goal\n\n${facts.goal?.text ?? "Unknown."}`;
}
