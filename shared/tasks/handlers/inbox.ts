import { setTimeout as sleep } from "node:timers/promises";
import type { Call } from "../call/call.ts";
import { type ClaimView, callerName, claimView, extend, holds, liveClaim } from "../claims/lease.ts";
import type { inboxInput } from "../declarations/claims.ts";
import type { Input } from "../declarations/fields.ts";
import type { Outcome } from "../envelope.ts";
import { openStore } from "../store/open.ts";
import { type Condition, find, loadField, now, select, update } from "../store/records.ts";
import type { Row } from "../store/rows.ts";
import { refreshViews } from "../views/refresh.ts";
import { NO_TASK } from "../vocabulary.ts";
import { type HistoryEntry, historyEntry } from "./transfers.ts";

const POLL_MS = 100;
/** MCP clients give up on a call after a minute. */
const TOOL_WAIT_SECONDS = 50;
const MOST_ITEMS = 50;
const UNREAD: Condition = ["status = 'unread'"];

type Transfer = Row<"transfers">;

export interface InboxItem extends Omit<HistoryEntry, "files"> {
  kind: Transfer["kind"];
  /** Null for a delivery, which brings a packet and no task. */
  task_ref: string | null;
  objective: string | null;
  first_read: boolean;
  files: { path: string; content: string }[];
  briefing: string | null;
  /** The reader's claim on the task. */
  claim: ClaimView | null;
}

export interface InboxData {
  agent: string;
  items: InboxItem[];
  /** More is unread than one read gives. */
  has_more: boolean;
  timed_out?: boolean;
}

export async function readInbox(call: Call, input: Input<typeof inboxInput>): Promise<Outcome<InboxData>> {
  const agent = callerName(input.agent);
  const waits = input.wait || input.timeout !== undefined;
  const usual = call.context.caller === "mcp" ? TOOL_WAIT_SECONDS : Number.POSITIVE_INFINITY;
  const arrived = await takeUnread(call, agent, Date.now() + (waits ? (input.timeout ?? usual) * 1000 : 0));
  const ids = arrived.map(({ id }) => id);
  const earlier = waits && !input.all ? [] : readEarlier(call, agent, input.all).filter(({ id }) => !ids.includes(id));
  const data = {
    agent,
    items: [...earlier, ...arrived].map((transfer) => itemOf(call, agent, transfer, ids.includes(transfer.id))),
    has_more: hasUnread(call, agent),
    ...(waits && { timed_out: arrived.length === 0 }),
  };
  if (arrived.length === 0) return { taskRef: null, data };
  const mutation = { entity: "transfer", operation: "read", affected_ids: ids, task_revision: null };
  return { taskRef: null, data, mutation, ...(await refreshViews(call, NO_TASK)) };
}

async function takeUnread(call: Call, agent: string, deadline: number): Promise<Transfer[]> {
  while (true) {
    // Another reader of the same name may take the item first, so only the transaction's answer counts.
    const arrived = hasUnread(call, agent) ? call.store.write(() => markRead(call, agent)) : [];
    const left = deadline - Date.now();
    if (arrived.length > 0 || left <= 0) return arrived;
    await sleep(Math.min(POLL_MS, left), undefined, { signal: call.context.signal });
    call.store = await openStore(call.config.database);
  }
}

function hasUnread(call: Call, agent: string): boolean {
  return addressed(call, agent, UNREAD, 1).length > 0;
}

function addressed({ store, config }: Call, agent: string, state: Condition, limit: number, order = "id"): Transfer[] {
  const receiver: Condition = [
    "to_agent = ? COLLATE NOCASE AND (to_worktree IS NULL OR to_worktree = ?)",
    agent,
    config.worktree,
  ];
  return select(store, "transfers", { match: {}, where: [receiver, state], order, limit });
}

/** The first read binds an item to the reader's worktree, and starts the lease that came with it. */
function markRead(call: Call, agent: string): Transfer[] {
  const { store, config } = call;
  return addressed(call, agent, UNREAD, MOST_ITEMS).map((transfer) => {
    const claim = claimOf(call, agent, transfer);
    if (claim) extend(store, claim, config.worktree);
    return update(store, "transfers", transfer, {
      status: claim ? "read" : "closed",
      read_at: now(),
      to_worktree: config.worktree,
    });
  });
}

/** An item stays in the inbox while its claim lasts, so a reader that lost its context can read it again. */
function readEarlier(call: Call, agent: string, all: boolean): Transfer[] {
  return addressed(call, agent, [all ? "status != 'unread'" : "status = 'read'"], MOST_ITEMS, "id DESC")
    .filter((transfer) => all || claimOf(call, agent, transfer))
    .reverse();
}

function claimOf({ store, config }: Call, agent: string, transfer: Transfer): Row<"claims"> | undefined {
  const claim = liveClaim(store, transfer.task_ref);
  const cameWithIt = claim?.transfer_uid === loadField(store, "transfers", transfer.id, "uid");
  return claim && cameWithIt && holds(claim, agent, config.worktree) ? claim : undefined;
}

function itemOf(call: Call, agent: string, transfer: Transfer, firstRead: boolean): InboxItem {
  const { id, kind, task_ref, files, briefing } = transfer;
  const contents = loadField(call.store, "transfers", id, "contents");
  const claim = claimOf(call, agent, transfer);
  return {
    kind,
    task_ref: task_ref === NO_TASK ? null : task_ref,
    objective: find(call.store, "tasks", { task_ref })?.objective ?? null,
    ...historyEntry(transfer),
    first_read: firstRead,
    files: files.map((path, position) => ({ path, content: contents[position] ?? "" })),
    briefing,
    claim: claim ? claimView(claim) : null,
  };
}
