import type { Call } from "../call/call.ts";
import { redactProse } from "../call/redact-prose.ts";
import { transact } from "../call/write.ts";
import { notify } from "../claims/notify.ts";
import { packetBriefing } from "../claims/packet-briefing.ts";
import type { Delivery } from "../delivery.ts";
import type { Outcome } from "../envelope.ts";
import { find, insert } from "../store/records.ts";
import { NO_TASK, UNKNOWN_AGENT } from "../vocabulary.ts";

export async function deliver(call: Call, delivery: Delivery): Promise<Outcome<{ duplicate: boolean }>> {
  const { handoffId, to, from = UNKNOWN_AGENT, note, packetId } = delivery;
  const uid = JSON.stringify([to.toLowerCase(), handoffId]);
  const packet = packetId ? await redactProse(await packetBriefing(call, packetId), call.warnings) : {};
  const outcome = await transact(call, NO_TASK, (store) => {
    const earlier = find(store, "transfers", { uid });
    const route = { task_ref: NO_TASK, agent: from, from_worktree: call.config.worktree, to_agent: to };
    const cargo = { note, files: [], contents: [], ...packet };
    const { id } =
      earlier ?? insert(store, "transfers", { uid, kind: "delivery", status: "unread", ...route, ...cargo });
    return { data: { duplicate: earlier !== undefined }, entity: "transfer", operation: "delivery", ids: [id] };
  });
  if (!outcome.data.duplicate) await notify(call, uid);
  return outcome;
}
