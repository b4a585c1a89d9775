import type { Place } from "./config.ts";

export interface Delivery {
  /** A second delivery with this id, to the same agent, adds nothing. */
  handoffId: string;
  to: string;
  from?: string;
  note?: string;
  /** A packet of this repository. Its briefing is shown in the inbox. */
  packetId?: string;
}

/** Puts a note and a packet in a local agent's inbox, and wakes the agent. It resolves once they are stored. */
export async function deliverToInbox(
  place: Place,
  delivery: Delivery,
): Promise<{ duplicate: boolean; warnings: string[] }> {
  const [{ execute }, { deliver }] = await Promise.all([import("./call/call.ts"), import("./handlers/deliver.ts")]);
  const { data, warnings = [] } = await execute("deliver", deliver, delivery, { caller: "library", ...place });
  return { ...data, warnings };
}
