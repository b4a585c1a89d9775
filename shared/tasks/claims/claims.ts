import * as z from "zod";
import { HandoffError } from "../../base/errors.ts";
import { cliCommand } from "../../base/installation.ts";
import type { Call } from "../operation/call.ts";
import { ambiguousTask, liveTasks, requireTask, resolveOwnRef, resolveRef } from "../operation/choose-task.ts";
import { defineTask } from "../operation/define.ts";
import * as field from "../operation/fields.ts";
import { setHome } from "../operation/home.ts";
import { type Change, transact } from "../operation/write.ts";
import { insert } from "../store/records.ts";
import {
  type Claim,
  type ClaimView,
  callerName,
  claimView,
  DEFAULT_LEASE_MINUTES,
  endClaim,
  expiryIn,
  extendLease,
  hasExpired,
  heldByAnother,
  holds,
  lastClaim,
  ownClaim,
} from "./lease.ts";

const MINUTES_IN_A_WEEK = 10_080;

export const agentField = field.optionalName().describe("Your name; else AGENT_HANDOFF_DEFAULT_AGENT");
export const holderFields = { ...field.task, agent: agentField };
/** The claim commands print text even into a pipe. */
export const CLAIM_COMMAND = { looseFlags: false, jsonWhenPiped: false };

const leaseInput = z.object({
  ...holderFields,
  lease: z.number().positive().max(MINUTES_IN_A_WEEK).optional().describe(`Minutes; ${DEFAULT_LEASE_MINUTES} at first`),
});

interface ClaimData {
  claim: ClaimView;
  /** The holder whose lease had run out. */
  taken_over_from?: string;
}

export const claimTask = defineTask({
  name: "claim_task",
  heading: "Claims",
  description: "Take a lease on a task. Your writes renew it, and an expired one can be taken over.",
  class: "action",
  input: leaseInput,
  cli: { name: "claim", ...CLAIM_COMMAND },
  run(call, input) {
    const agent = callerName(call, input.agent);
    const { worktree } = call.config;
    const task_ref = resolveRef(call, input.task_ref);
    return transact(call, task_ref, (store) => {
      requireTask(store, task_ref);
      const last = lastClaim(store, task_ref);
      if (last && holds(last, agent, worktree))
        return changed("claim", extendLease(store, last, worktree, input.lease));
      if (last && !hasExpired(last)) {
        const take = cliCommand("task", "transfer", task_ref, "--agent", agent, "--to", agent, "--force");
        throw heldByAnother(last, "already_claimed", `Wait, or take it with: ${take}`);
      }
      endClaim(store, task_ref, "expired");
      const lease_minutes = input.lease ?? DEFAULT_LEASE_MINUTES;
      const lease = { lease_minutes, lease_expires_at: expiryIn(lease_minutes) };
      const change = changed(
        "claim",
        insert(store, "claims", { task_ref, agent, worktree, status: "active", ...lease }),
      );
      setHome(store, task_ref, worktree);
      if (last) change.data.taken_over_from = last.agent;
      return change;
    });
  },
  text: claimText,
});

export const renewClaim = defineTask({
  name: "renew_claim",
  heading: "Claims",
  description: "Extend your lease.",
  class: "action",
  input: leaseInput,
  cli: { name: "renew", ...CLAIM_COMMAND },
  run(call, input) {
    const agent = callerName(call, input.agent);
    const task_ref = heldRef(call, input.task_ref, agent);
    return transact(call, task_ref, (store) => {
      const claim = ownClaim(call, task_ref, agent);
      if (!hasExpired(claim)) return changed("renew", extendLease(store, claim, call.config.worktree, input.lease));
      throw new HandoffError(`Your lease ran out at ${claim.lease_expires_at}. Claim the task again.`, "lease_expired");
    });
  },
  text: claimText,
});

export const releaseClaim = defineTask({
  name: "release_claim",
  heading: "Claims",
  description: "Give up your claim.",
  class: "action",
  input: z.object(holderFields),
  cli: { name: "release", ...CLAIM_COMMAND },
  run(call, input) {
    const agent = callerName(call, input.agent);
    const task_ref = heldRef(call, input.task_ref, agent);
    return transact(call, task_ref, (store) => {
      const claim = ownClaim(call, task_ref, agent);
      return changed("release", endClaim(store, task_ref, "released") ?? claim);
    });
  },
  text: claimText,
});

/** The task that the caller named, else the one that it holds, else its worktree's. */
export function heldRef(call: Call, ref: string | undefined, agent: string | undefined): string {
  if (ref !== undefined) return resolveRef(call, ref);
  const [held, ...others] = liveTasks(call.store).filter(({ task_ref }) => {
    const claim = lastClaim(call.store, task_ref);
    return claim && holds(claim, agent, call.config.worktree);
  });
  if (held && others.length > 0)
    throw ambiguousTask(`You hold ${others.length + 1} tasks. Name one`, [held, ...others]);
  return held?.task_ref ?? resolveOwnRef(call, undefined);
}

function changed(operation: string, claim: Claim): Change<ClaimData> {
  return { data: { claim: claimView(claim) }, entity: "claim", operation, ids: [claim.id] };
}

function claimText({ claim, taken_over_from }: ClaimData): string {
  if (claim.status !== "active") return `${claim.agent} released ${claim.task_ref}.`;
  const takeover = taken_over_from ? ` The lease of ${taken_over_from} had run out.` : "";
  return `${claim.agent} holds ${claim.task_ref} until ${claim.lease_expires_at}.${takeover}`;
}
