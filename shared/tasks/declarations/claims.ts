import * as z from "zod";
import { LIMITS } from "../vocabulary.ts";
import { declareTaskOperation } from "./declare.ts";
import * as field from "./fields.ts";

const MINUTES_IN_A_WEEK = 10_080;

const claims = () => import("../handlers/claims.ts");
const transfers = () => import("../handlers/transfers.ts");
const texts = () => import("../views/claim-text.ts");
const command = (name: string) => ({ name, positionals: ["task_ref"], jsonWhenPiped: false });

const agent = field.optionalName.describe("Your name; else AGENT_HANDOFF_DEFAULT_AGENT");
const holder = { task_ref: field.name, agent };
const lease = z.number().positive().max(MINUTES_IN_A_WEEK).optional();

export const claimInput = z.object({ ...holder, lease: lease.describe("Minutes; 30 at first") });

export const claim = declareTaskOperation({
  name: "claim_task",
  description: "Take a lease on a task. Your writes renew it, and an expired one can be taken over.",
  class: "action",
  input: claimInput,
  cli: command("claim"),
  handler: async () => (await claims()).claimTask,
  text: async () => (await texts()).claimText,
});

export const renew = declareTaskOperation({
  name: "renew_claim",
  description: "Extend your lease.",
  class: "action",
  input: claimInput,
  cli: command("renew"),
  handler: async () => (await claims()).renewClaim,
  text: async () => (await texts()).claimText,
});

export const releaseInput = z.object(holder);

export const release = declareTaskOperation({
  name: "release_claim",
  description: "Give up your claim.",
  class: "action",
  input: releaseInput,
  cli: command("release"),
  handler: async () => (await claims()).releaseClaim,
  text: async () => (await texts()).claimText,
});

export const transferInput = z.object({
  ...holder,
  to: field.name,
  note: field.looseText,
  files: field.listOf(field.path, LIMITS.attachments).default([]).describe("Text files whose contents go with it"),
  packet: field.optionalPath.describe("A packet whose briefing goes with it"),
  force: field.off.describe("Take it from another holder; this is recorded"),
});

export const transfer = declareTaskOperation({
  name: "transfer_task",
  description: "Move a task's claim to another agent, who finds it in their inbox.",
  class: "action",
  input: transferInput,
  cli: { ...command("transfer"), flags: { files: "file" } },
  handler: async () => (await transfers()).transferTask,
  text: async () => (await texts()).transferText,
});

export const inboxInput = z.object({
  agent,
  wait: field.off.describe("Block until something new arrives"),
  timeout: z.number().nonnegative().optional().describe("Seconds to wait"),
  all: field.off.describe("Also show what was dealt with"),
});

export const inbox = declareTaskOperation({
  name: "read_inbox",
  description: "Read what was transferred to you. The first read starts your lease.",
  class: "action",
  input: inboxInput,
  cli: { name: "inbox", jsonWhenPiped: false },
  handler: async () => (await import("../handlers/inbox.ts")).readInbox,
  text: async () => (await texts()).inboxText,
});

export const declineInput = z.object({ ...holder, reason: field.text });

export const decline = declareTaskOperation({
  name: "decline_transfer",
  description: "Refuse a task that was transferred to you. The claim goes back.",
  class: "action",
  input: declineInput,
  cli: command("decline"),
  handler: async () => (await transfers()).declineTransfer,
  text: async () => (await texts()).transferText,
});

export const historyInput = z.object({ task_ref: field.name });

export const history = declareTaskOperation({
  name: "get_transfer_history",
  description: "List a task's transfers, oldest first.",
  class: "query",
  input: historyInput,
  cli: command("history"),
  handler: async () => (await transfers()).transferHistory,
  text: async () => (await texts()).historyText,
});
