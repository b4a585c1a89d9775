import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { cliCommand } from "../../base/installation.ts";
import type { TaskSummary } from "../../schema/task-summary.ts";
import { oneLine } from "../../text/clip.ts";
import { code, fenced } from "../../text/inline.ts";
import { refreshViews } from "../dashboard/render.ts";
import type { Call } from "../operation/call.ts";
import { defineTask } from "../operation/define.ts";
import type { Outcome } from "../operation/envelope.ts";
import * as field from "../operation/fields.ts";
import { summaryOf } from "../state/summary.ts";
import { openStore } from "../store/open.ts";
import { find, loadField, now, update } from "../store/records.ts";
import type { Row } from "../store/tables.ts";
import { NO_TASK } from "../vocabulary.ts";
import { addressed, hasUnread, UNREAD } from "./addressed.ts";
import { agentField } from "./claims.ts";
import { type ClaimView, callerName, claimView, extendLease, holds, liveClaim } from "./lease.ts";
import { type HistoryEntry, historyEntry, type Transfer } from "./transfers.ts";

const POLL_MS = 100;
/** MCP clients give up on a call after a minute. */
const TOOL_WAIT_SECONDS = 50;
const MOST_ITEMS = 50;
const OBJECTIVE_CHARACTERS = 1200;
const OPEN_LISTS = ["blockers", "findings", "actions"] as const;
const OPEN_ITEMS_SHOWN = 5;

interface OpenWork {
  list: (typeof OPEN_LISTS)[number];
  total: number;
  items: string[];
}

interface InboxItem extends Omit<HistoryEntry, "files"> {
  kind: Transfer["kind"];
  /** Null for a delivery, which brings a packet and no task. */
  task_ref: string | null;
  objective: string | null;
  /** The first few of each list, as lines. Null unless the reader holds the task. */
  open_work: OpenWork[] | null;
  first_read: boolean;
  files: { path: string; content: string }[];
  briefing: string | null;
  /** The reader's claim on the task. */
  claim: ClaimView | null;
}

interface InboxData {
  agent: string;
  items: InboxItem[];
  /** More is unread than one read gives. */
  has_more: boolean;
  timed_out?: boolean;
}

export const readInbox = defineTask({
  name: "read_inbox",
  heading: "Claims",
  description: "Read what was transferred to you. The first read starts your lease.",
  class: "action",
  input: z.object({
    agent: agentField,
    wait: field.offByDefault().describe("Block until something new arrives"),
    timeout: z.number().nonnegative().optional().describe("Seconds to wait"),
    all: field.offByDefault().describe("Also show what was dealt with"),
  }),
  cli: { name: "inbox", jsonWhenPiped: false },
  async run(call, input): Promise<Outcome<InboxData>> {
    const agent = callerName(call, input.agent);
    const waits = input.wait || input.timeout !== undefined;
    const usualSeconds = call.context.caller === "mcp" ? TOOL_WAIT_SECONDS : Number.POSITIVE_INFINITY;
    const seconds = waits ? (input.timeout ?? usualSeconds) : 0;
    const arrived = await takeUnread(call, agent, Date.now() + seconds * 1000);
    const ids = arrived.map(({ id }) => id);
    const earlier =
      waits && !input.all ? [] : readEarlier(call, agent, input.all).filter(({ id }) => !ids.includes(id));
    const items = [...earlier, ...arrived].map((transfer) => itemOf(call, agent, transfer, ids.includes(transfer.id)));
    const data: InboxData = { agent, items, has_more: hasUnread(call, agent) };
    if (waits) data.timed_out = arrived.length === 0;
    if (arrived.length === 0) return { taskRef: null, data };
    const mutation = { entity: "transfer", operation: "read", affected_ids: ids, task_revision: null };
    return { taskRef: null, data, mutation, ...(await refreshViews(call, NO_TASK)) };
  },
  text: inboxText,
});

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

/** The first read binds an item to the reader's worktree, and starts the lease that came with it. */
function markRead(call: Call, agent: string): Transfer[] {
  const { store, config } = call;
  return addressed(call, agent, UNREAD, MOST_ITEMS).map((transfer) => {
    const claim = claimOf(call, agent, transfer);
    if (claim) extendLease(store, claim, config.worktree);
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
  const task = find(call.store, "tasks", { task_ref });
  const contents = loadField(call.store, "transfers", id, "contents");
  const claim = claimOf(call, agent, transfer);
  return {
    kind,
    task_ref: task_ref === NO_TASK ? null : task_ref,
    objective: task?.objective ?? null,
    open_work: task && claim ? openWorkOf(summaryOf(call.store, task)) : null,
    ...historyEntry(transfer),
    first_read: firstRead,
    files: files.map((path, position) => ({ path, content: contents[position] ?? "" })),
    briefing,
    claim: claim ? claimView(claim) : null,
  };
}

function openWorkOf(summary: TaskSummary): OpenWork[] {
  return OPEN_LISTS.map((list) => ({
    list,
    total: summary.totals?.[list] ?? 0,
    items: summary[list].slice(0, OPEN_ITEMS_SHOWN),
  })).filter(({ total }) => total > 0);
}

function inboxText({ agent, items, timed_out, has_more }: InboxData): string {
  if (items.length === 0) return timed_out ? `Nothing new arrived for ${agent} in time.` : `Nothing awaits ${agent}.`;
  return [...items.flatMap(itemParts), ...(has_more ? ["More is waiting. Read the inbox again."] : [])].join("\n\n");
}

/** What the sender wrote is fenced, so that it cannot pose as another item. */
function itemParts(item: InboxItem): string[] {
  const { task_ref, objective, note, briefing, packet_id, claim } = item;
  const declined = item.kind === "decline";
  const subject = task_ref === null ? "Delivery" : `Task ${code(task_ref)}`;
  const sender = `${declined ? "declined by" : "from"} ${code(item.from)}`;
  const parts = [`# ${subject} ${sender} at ${item.at}${item.first_read ? "" : " (read before)"}`];
  if (objective) parts.push(`Objective: ${oneLine(objective, OBJECTIVE_CHARACTERS)}`);
  if (claim) parts.push(`You hold it until ${claim.lease_expires_at}.`);
  for (const { list, total, items } of item.open_work ?? []) {
    const shown = items.length < total ? `${items.length} of ${total}` : total;
    parts.push([`Open ${list} (${shown}):`, ...items.map((line) => `- ${line}`)].join("\n"));
  }
  if (note) parts.push(`${declined ? "Reason" : "Note"}:\n${fenced(note)}`);
  for (const { path, content } of item.files) parts.push(`File ${code(path)}:\n${fenced(content.trimEnd())}`);
  if (briefing) parts.push(`Briefing of packet ${packet_id}:\n${fenced(briefing.trimEnd(), "markdown")}`);
  if (packet_id) parts.push(`For its evidence, and what has changed since: ${cliCommand("resume", packet_id)}`);
  return parts;
}
