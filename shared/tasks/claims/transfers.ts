// A claim moves in one transaction, never by release and then claim, so nobody can slip in between.

import { basename } from "node:path";
import * as z from "zod";
import { HandoffError } from "../../base/errors.ts";
import { cliCommand } from "../../base/installation.ts";
import { allWorktrees } from "../../base/workspace.ts";
import { oneLine } from "../../text/clip.ts";
import { type Call, defaultName, invalidInput } from "../operation/call.ts";
import { requireTask, resolveRef } from "../operation/choose-task.ts";
import { defineTask } from "../operation/define.ts";
import type { Outcome } from "../operation/envelope.ts";
import * as field from "../operation/fields.ts";
import { setHome } from "../operation/home.ts";
import { transact } from "../operation/write.ts";
import { type Fields, find, insert, newUid, OLDEST_FIRST, select } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import type { Row } from "../store/tables.ts";
import { LIMITS, UNKNOWN_AGENT } from "../vocabulary.ts";
import { CLAIM_COMMAND, heldRef, holderFields } from "./claims.ts";
import { loadCargo, notify } from "./delivery.ts";
import {
  type ClaimView,
  callerName,
  claimView,
  DEFAULT_LEASE_MINUTES,
  endClaim,
  expiryIn,
  heldByAnother,
  holds,
  liveClaim,
  ownClaim,
} from "./lease.ts";

const NOTE_CHARACTERS = 300;

export type Transfer = Row<"transfers">;

export interface HistoryEntry {
  from: string;
  to: string;
  at: string;
  note?: string;
  files?: string[];
  packet_id?: string;
  /** The task went back, and `note` says why. */
  declined?: true;
  forced?: true;
  taken_from?: string;
}

interface TransferData extends HistoryEntry {
  id: string;
  /** Null when a declined task had no sender to go back to. */
  claim: ClaimView | null;
}

export const transferTask = defineTask({
  name: "transfer_task",
  heading: "Claims",
  description: "Move a task's claim to another agent, who finds it in their inbox.",
  class: "action",
  input: z.object({
    ...holderFields,
    to: field.name("The receiver's name, or NAME@FOLDER for the one in that worktree"),
    note: field.clearableText("Words for the receiver"),
    files: field.listOf(field.path(), LIMITS.attachments).default([]).describe("Text files whose contents go with it"),
    packet: field.optionalPath().describe("A packet whose briefing goes with it"),
    force: field.offByDefault().describe("Take it from another holder; this is recorded"),
  }),
  cli: { name: "transfer", ...CLAIM_COMMAND, fields: { files: { flag: "--file" } } },
  async run(call, input) {
    const { worktree } = call.config;
    const agent = input.agent ?? defaultName(call);
    const task_ref = heldRef(call, input.task_ref, agent);
    const receiver = receiverOf(call, input.to);
    const cargo = await loadCargo(call, input.files, input.packet);
    return move(call, task_ref, (store) => {
      requireTask(store, task_ref);
      const current = liveClaim(store, task_ref);
      const displaced = current && !holds(current, agent, worktree) ? current : undefined;
      if (displaced && !input.force) {
        const remedy =
          agent === undefined ? "say who you are with --agent, or add --force" : "ask them, or add --force";
        throw heldByAnother(displaced, "not_holder", `Only its holder may transfer it: ${remedy}.`);
      }
      endClaim(store, task_ref, "transferred");
      setHome(store, task_ref, null);
      const route = {
        agent: agent ?? UNKNOWN_AGENT,
        from_worktree: worktree,
        to_agent: receiver.agent,
        to_worktree: receiver.worktree,
      };
      const force = { forced: input.force, taken_from: displaced?.agent };
      return {
        transfer: { kind: "transfer", note: input.note || null, ...route, ...force, ...cargo },
        claim: { ...receiver, lease_minutes: current?.lease_minutes ?? DEFAULT_LEASE_MINUTES },
      };
    });
  },
  text: transferText,
});

export const declineTransfer = defineTask({
  name: "decline_transfer",
  heading: "Claims",
  description: "Refuse a task that was transferred to you. The claim goes back.",
  class: "action",
  input: z.object({ ...holderFields, reason: field.text("Why") }),
  cli: { name: "decline", ...CLAIM_COMMAND },
  run(call, input) {
    const agent = callerName(call, input.agent);
    const task_ref = heldRef(call, input.task_ref, agent);
    return move(call, task_ref, (store) => {
      const { transfer_uid, lease_minutes } = ownClaim(call, task_ref, agent);
      const offer = transfer_uid ? find(store, "transfers", { uid: transfer_uid, kind: "transfer" }) : undefined;
      if (!offer) {
        throw new HandoffError(
          `Task ${task_ref} was not transferred to you. To give it up, release it.`,
          "nothing_to_decline",
        );
      }
      endClaim(store, task_ref, "released");
      setHome(store, task_ref, offer.from_worktree);
      const sender = offer.agent ?? UNKNOWN_AGENT;
      const route = { agent, from_worktree: call.config.worktree, to_agent: sender, to_worktree: offer.from_worktree };
      // The sender's lease runs from now: if they have left, the task must come free.
      const lease = { lease_minutes, lease_expires_at: expiryIn(lease_minutes) };
      return {
        transfer: { kind: "decline", note: input.reason, files: [], contents: [], ...route },
        claim: sender === UNKNOWN_AGENT ? undefined : { agent: sender, worktree: offer.from_worktree, ...lease },
      };
    });
  },
  text: transferText,
});

export const getTransferHistory = defineTask({
  name: "get_transfer_history",
  heading: "Claims",
  description: "List a task's transfers, oldest first.",
  class: "query",
  input: z.object(field.task),
  cli: { name: "history", ...CLAIM_COMMAND },
  run(call, input) {
    const id = resolveRef(call, input.task_ref);
    const transfers = select(call.store, "transfers", { match: { task_ref: id }, order: OLDEST_FIRST });
    return { taskRef: id, data: { id, handoffs: transfers.map(historyEntry) } };
  },
  text: ({ id, handoffs }) => handoffs.map(historyLine).join("\n") || `${id} has not been transferred.`,
});

export function historyEntry(transfer: Transfer): HistoryEntry {
  const { agent, to_agent, created_at, note, files, packet_id, kind, forced, taken_from } = transfer;
  return {
    from: agent ?? UNKNOWN_AGENT,
    to: to_agent,
    at: created_at,
    ...(note && { note }),
    ...(files.length > 0 && { files }),
    ...(packet_id && { packet_id }),
    ...(kind === "decline" && { declined: true }),
    ...(forced && { forced }),
    ...(taken_from && { taken_from }),
  };
}

/** Agents of one kind share a name, so only their worktrees tell them apart. */
function receiverOf({ config, warnings }: Call, to: string): { agent: string; worktree?: string } {
  const [, agent, folder] = /^(.+)@([^@]+)$/.exec(to) ?? [];
  const worktrees = allWorktrees(config.workspace);
  if (!agent || worktrees.length === 1) return { agent: to };
  const [worktree, ...others] = worktrees.filter((path) => path === folder || basename(path) === folder);
  if (others.length > 0) throw invalidInput(`Several worktrees are named ${folder}. Give the whole path after the @.`);
  if (worktree) return { agent, worktree };
  warnings.push(`no_such_worktree: no worktree's folder is named ${folder}, so all of ${to} was taken as the name.`);
  return { agent: to };
}

/** Stores the transfer and the new claim that `plan` gives, tied to each other, and wakes the receiver. */
async function move(
  call: Call,
  task_ref: string,
  plan: (store: Store) => { transfer: Fields<"transfers">; claim: Fields<"claims"> | undefined },
): Promise<Outcome<TransferData>> {
  const uid = newUid();
  const outcome = await transact(call, task_ref, (store) => {
    const planned = plan(store);
    const transfer = insert(store, "transfers", { ...planned.transfer, task_ref, status: "unread", uid });
    const claim =
      planned.claim && insert(store, "claims", { ...planned.claim, task_ref, status: "active", transfer_uid: uid });
    const data = { id: task_ref, ...historyEntry(transfer), claim: claim ? claimView(claim) : null };
    return { data, entity: "transfer", operation: transfer.kind, ids: [transfer.id] };
  });
  await notify(call, uid);
  return outcome;
}

function transferText({ id, to, declined, claim, taken_from }: TransferData): string {
  if (declined) return claim ? `Declined ${id}. ${to} holds it again.` : `Declined ${id}. Nobody holds it now.`;
  const force = taken_from ? `, taking it from ${taken_from}` : "";
  const place = claim?.worktree ? ` in ${claim.worktree}` : "";
  return `Transferred ${id} to ${to}${place}${force}. They read it with: ${cliCommand("task", "inbox", "--agent", to)}`;
}

function historyLine({ at, from, to, note, files, packet_id, declined, forced, taken_from }: HistoryEntry): string {
  return [
    `${at}  ${from} -> ${to}`,
    declined && "(declined)",
    forced && (taken_from ? `(forced, from ${taken_from})` : "(forced)"),
    note && oneLine(note, NOTE_CHARACTERS),
    files && `[${files.join(", ")}]`,
    packet_id && `[packet ${packet_id}]`,
  ]
    .filter(Boolean)
    .join("  ");
}
