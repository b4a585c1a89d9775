// A holder is a name in a worktree. Times are compared as numbers, never as text.

import { HandoffError } from "../../base/errors.ts";
import { type Call, defaultName, invalidInput } from "../operation/call.ts";
import { setHome } from "../operation/home.ts";
import { find, update } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import type { Row, StoredRow } from "../store/tables.ts";

export const DEFAULT_LEASE_MINUTES = 30;
const MINUTE_MS = 60_000;

export type Claim = Row<"claims">;
export type ClaimView = Pick<
  Claim,
  "id" | "task_ref" | "agent" | "worktree" | "status" | "lease_minutes" | "lease_expires_at" | "renewed_count"
> & {
  claimed_at: string;
};

export function callerName(call: Call, agent: string | undefined): string {
  const name = agent ?? defaultName(call);
  if (name) return name;
  throw invalidInput("Say who you are with agent (--agent NAME), or set AGENT_HANDOFF_DEFAULT_AGENT.");
}

/** The claim on record, whose lease may have run out. */
export function lastClaim(store: Store, taskRef: string): Claim | undefined {
  return find(store, "claims", { task_ref: taskRef, status: "active" });
}

export function liveClaim(store: Store, taskRef: string): Claim | undefined {
  const claim = lastClaim(store, taskRef);
  return claim && !hasExpired(claim) ? claim : undefined;
}

export function hasExpired({ lease_expires_at }: Claim): boolean {
  return lease_expires_at !== null && Date.parse(lease_expires_at) <= Date.now();
}

/** It was transferred, and its receiver has yet to read of it. */
export function isAwaited({ lease_expires_at }: Claim): boolean {
  return lease_expires_at === null;
}

export function holds(claim: Claim, agent: string | undefined, worktree: string): boolean {
  const sameName = claim.agent.toLowerCase() === agent?.toLowerCase();
  return sameName && (claim.worktree === null || claim.worktree === worktree);
}

export function ownClaim({ store, config }: Call, taskRef: string, agent: string): Claim {
  const claim = lastClaim(store, taskRef);
  if (claim && holds(claim, agent, config.worktree)) return claim;
  if (claim && !hasExpired(claim)) throw heldByAnother(claim, "not_holder", "Only its holder may do this.");
  throw new HandoffError(`Nobody holds task ${taskRef}. Claim it first.`, "claim_not_found");
}

export function expiryIn(minutes: number): string {
  return new Date(Date.now() + minutes * MINUTE_MS).toISOString();
}

/** Starts or extends the lease, by its own length unless a new one is given. */
export function extendLease(
  store: Store,
  claim: Claim,
  worktree: string,
  minutes: number = claim.lease_minutes,
): Claim {
  const transfer = claim.worktree === null ? transferOf(store, claim) : undefined;
  if (transfer) update(store, "transfers", transfer, { to_worktree: worktree });
  setHome(store, claim.task_ref, worktree);
  return update(store, "claims", claim, {
    worktree,
    lease_minutes: minutes,
    lease_expires_at: expiryIn(minutes),
    renewed_count: claim.renewed_count + (claim.lease_expires_at === null ? 0 : 1),
  });
}

/** Ends the task's claim, if it has one, and takes its transfer out of the inbox. */
export function endClaim(store: Store, taskRef: string, status: StoredRow<"claims">["status"]): Claim | undefined {
  const claim = lastClaim(store, taskRef);
  if (!claim) return undefined;
  const transfer = transferOf(store, claim);
  // A sender must still learn why a task came back, even if the claim has moved on.
  if (transfer && (transfer.kind === "transfer" || transfer.status === "read"))
    update(store, "transfers", transfer, { status: "closed" });
  return update(store, "claims", claim, { status: hasExpired(claim) ? "expired" : status });
}

/** A holder's write extends its lease. Anyone else's is let through with a warning. */
export function renewOnWrite({ store, config, warnings }: Call, taskRef: string, agent: string | undefined): void {
  const claim = lastClaim(store, taskRef);
  if (!claim) return;
  if (!holds(claim, agent, config.worktree)) {
    const mayBeHolder = agent === undefined && claim.worktree === config.worktree;
    if (!hasExpired(claim) && !mayBeHolder) warnings.push(`claimed: ${heldBy(claim)}`);
  } else if (hasExpired(claim)) {
    warnings.push(`lease_expired: your lease ran out at ${claim.lease_expires_at}. Claim the task again.`);
  } else if (claim.lease_expires_at !== null) {
    extendLease(store, claim, config.worktree);
  }
}

export function claimView(claim: Claim): ClaimView {
  const { id, task_ref, agent, worktree, status, created_at, lease_minutes, lease_expires_at, renewed_count } = claim;
  const lease = { lease_minutes, lease_expires_at, renewed_count };
  return { id, task_ref, agent, worktree, status, claimed_at: created_at, ...lease };
}

export function heldByAnother(claim: Claim, code: string, advice: string): HandoffError {
  return new HandoffError(`${heldBy(claim)} ${advice}`, code, { holder: claim.agent, claim: claimView(claim) });
}

function heldBy({ task_ref, agent, worktree, lease_expires_at }: Claim): string {
  return lease_expires_at === null
    ? `Task ${task_ref} awaits ${agent}, who has not read the inbox yet.`
    : `Task ${task_ref} is held by ${agent} in ${worktree} until ${lease_expires_at}.`;
}

function transferOf(store: Store, { task_ref, transfer_uid }: Claim): Row<"transfers"> | undefined {
  return transfer_uid === null ? undefined : find(store, "transfers", { task_ref, uid: transfer_uid });
}
