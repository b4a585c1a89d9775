// Saving, merging, changing and deleting. Every change is made under the lock.
import { existsSync } from "node:fs";
import { userConfigFolder } from "../base/environment.ts";
import { HandoffError, INVALID_INPUT } from "../base/errors.ts";
import { cliCommand } from "../base/installation.ts";
import { withLock } from "../base/lock.ts";
import { allWorktrees } from "../base/workspace.ts";
import { loadRedactor } from "../redact/user-redactor.ts";
import { grouped } from "../text/plural.ts";
import { roomForPin } from "./pinned.ts";
import { memoryLock } from "./places.ts";
import {
  contentHash,
  type Memory,
  type MemoryKind,
  memoryFile,
  newMemoryId,
  type ScoredMemory,
  type ShortMemory,
  scored,
  short,
} from "./record.ts";
import { projectRelative } from "./scope.ts";
import { type Disabled, loadMemorySettings } from "./settings.ts";
import { absorb, joined, relatedMemories, similarMemories, union } from "./similar.ts";
import { type Damage, damageOf, dropMemory, findMemory, openStore, putMemory, type Store } from "./store.ts";
import { currentTrust, isTrusted, recordSaved } from "./trust.ts";
import { forgetUsage } from "./usage.ts";

export interface SaveInput {
  text: string;
  kind?: MemoryKind;
  tags?: string[];
  scope_paths?: string[];
  /** Left out, a memory that is there already stays as it is. */
  pin?: boolean;
  force?: boolean;
  merge_into?: string;
  absorb_ids?: string[];
}

/** What is left out stays as it is. Tags and scopes replace those that the memory has. */
export type Change = { id: string } & Partial<Pick<SaveInput, "text" | "kind" | "tags" | "scope_paths" | "pin">>;

type Outcome =
  | { status: "saved"; id: string; possible_conflicts?: ShortMemory[] }
  | { status: "merged"; id: string; absorbed_ids: string[] }
  | { status: "duplicate_exact"; existing_id: string; added_tags?: string[]; added_scope_paths?: string[] }
  | { status: "conflict"; new: { text: string; kind: MemoryKind }; similar: ScoredMemory[]; instruction: string };

interface Vouching {
  /** Why the memory is not injected yet, and how to change that. */
  warning?: string;
}

export interface Remarks extends Vouching {
  secrets_redacted?: number;
  /** On a pinned memory: the characters that all pinned memories take, and may take. */
  pinned?: { used: number; limit: number };
}

export type SaveResult = (Outcome & Remarks & Damage) | ({ status: "disabled" } & Disabled);

export type ChangeResult = ({ status: "changed"; memory: Memory } & Remarks) | ({ status: "disabled" } & Disabled);

type Draft = Pick<Memory, "text" | "tags" | "scope_paths" | "content_hash"> & Pick<SaveInput, "kind" | "pin" | "force">;

export type DeleteResult = { status: "deleted"; id: string } | ({ status: "disabled" } & Disabled);

const STORE_LIMIT = 20_000;
const SIMILAR_SHOWN = 5;
const RELATED_SHOWN = 3;
const INSTRUCTION =
  "Nothing was saved. To replace a similar memory, save the combined text with merge_into set to its id " +
  "(absorb_ids removes others). To keep both, save again with force.";

export async function save(workspace: string, input: SaveInput): Promise<SaveResult> {
  const { merge_into: target, absorb_ids: absorbed = [] } = input;
  if (!target && absorbed.length > 0) {
    throw new HandoffError("absorb_ids needs merge_into: name the memory that stays.", INVALID_INPUT);
  }
  const settings = loadMemorySettings(workspace);
  if (!settings.memory_enabled) return { status: "disabled", disabled: true };
  const { draft, secrets } = await cleaned(workspace, input);
  const findConflict = (store: Store): Outcome | undefined =>
    input.force ? undefined : conflict(store, draft, settings.memory_dup_threshold);
  return withLock(memoryLock(workspace), () => {
    const store = openStore(workspace, { fresh: Boolean(target) || allWorktrees(workspace).length > 1 });
    const outcome = target
      ? merge(store, draft, target, absorbed)
      : (duplicate(store, draft) ?? findConflict(store) ?? create(store, draft));
    return { ...outcome, ...(secrets > 0 && { secrets_redacted: secrets }), ...damageOf(store) };
  });
}

export async function change(workspace: string, input: Change): Promise<ChangeResult> {
  if (!loadMemorySettings(workspace).memory_enabled) return { status: "disabled", disabled: true };
  const { draft, secrets } = await cleaned(workspace, { ...input, text: input.text ?? "" });
  // Ahead of our write, after which a text that git brought would pass for an edit by hand.
  const trust = await currentTrust(openStore(workspace, { fresh: true }));
  const { id } = findMemory(openStore(workspace), input.id);
  return withLock(memoryLock(workspace), () => {
    const store = openStore(workspace, { fresh: true });
    const before = findMemory(store, id);
    const hasNewText = draft.text !== "";
    if (input.pin && !hasNewText && !isTrusted(trust, before)) throw notTrusted(before);
    const memory: Memory = {
      ...withPin(before, draft),
      ...(hasNewText && { text: draft.text, content_hash: draft.content_hash }),
      kind: draft.kind ?? before.kind,
      tags: input.tags ? draft.tags : before.tags,
      scope_paths: input.scope_paths ? draft.scope_paths : before.scope_paths,
    };
    const remarks = { ...roomForPin(store, memory, [before]), ...(hasNewText && vouchFor(store, memory)) };
    const isSame = JSON.stringify(memory) === JSON.stringify(before);
    const written = isSame ? before : { ...memory, updated_at: new Date().toISOString() };
    if (!isSame) putMemory(store, written);
    const redacted = secrets > 0 && { secrets_redacted: secrets };
    return { status: "changed", memory: structuredClone(written), ...remarks, ...redacted };
  });
}

function notTrusted({ id }: Memory): HandoffError {
  const next = `To read it: ${cliCommand("memory", "list", id)}\nTo allow it: ${cliCommand("memory", "trust")}`;
  return new HandoffError(
    `${id} is not recorded as yours or as trusted, so it was not pinned.\n${next}`,
    "untrusted_memory",
  );
}

async function cleaned(workspace: string, input: SaveInput): Promise<{ draft: Draft; secrets: number }> {
  const redact = await loadRedactor({ workspace, sources: ["speech"] });
  let secrets = 0;
  const clean = (original: string): string => {
    const { text, count } = redact(original.replace(/\r\n?/g, "\n").trim().toWellFormed());
    secrets += count;
    return text;
  };
  const text = clean(input.text);
  const tags = union([(input.tags ?? []).map(clean).filter(Boolean)]);
  const scopes = (input.scope_paths ?? []).map((scope) => clean(projectRelative(workspace, scope))).filter(Boolean);
  const outside = scopes.find((scope) => scope.split("/")[0] === "..");
  if (outside) {
    const problem = `The scope ${outside} leads out of ${workspace}, so no file could match it.`;
    throw new HandoffError(`${problem} Nothing was saved. Name a folder or a file inside it.`, INVALID_INPUT);
  }
  return {
    draft: {
      text,
      kind: input.kind,
      pin: input.pin,
      force: input.force,
      tags,
      scope_paths: union([scopes]),
      content_hash: contentHash(text),
    },
    secrets,
  };
}

function merge(store: Store, draft: Draft, targetId: string, absorbedIds: readonly string[]): Outcome {
  const target = findMemory(store, targetId);
  const others = [...new Set(absorbedIds.map((id) => findMemory(store, id)))].filter((memory) => memory !== target);
  const { text, content_hash, kind = target.kind } = draft;
  const merged = withPin({ ...joined([withLabels(target, draft), ...others]), text, content_hash, kind }, draft);
  const remarks = admit(store, merged, [target, ...others]);
  absorb(store, merged, others);
  return { status: "merged", id: target.id, absorbed_ids: others.map(({ id }) => id), ...remarks };
}

/** The text is known, but tags and scopes that come with it are new knowledge. */
function duplicate(store: Store, draft: Draft): Outcome | undefined {
  const twinIn = ({ entries }: Store): Memory | undefined =>
    entries.find(({ memory }) => memory.content_hash === draft.content_hash)?.memory;
  const existing = twinIn(store) && twinIn(openStore(store.workspace, { fresh: true }));
  if (!existing) return undefined;
  const tags = draft.tags.filter((tag) => !existing.tags.includes(tag));
  const scopes = draft.scope_paths.filter((scope) => !existing.scope_paths.includes(scope));
  const updated = withPin(withLabels(existing, draft), draft);
  const remarks = admit(store, updated, [existing]);
  if (tags.length + scopes.length > 0 || updated.pinned !== existing.pinned) putMemory(store, updated);
  return {
    status: "duplicate_exact",
    existing_id: existing.id,
    ...(tags.length > 0 && { added_tags: tags }),
    ...(scopes.length > 0 && { added_scope_paths: scopes }),
    ...remarks,
  };
}

function conflict(store: Store, draft: Draft, threshold: number): Outcome | undefined {
  const { text, kind = usualKind(draft) } = draft;
  const similar = similarMemories(store, text, threshold).slice(0, SIMILAR_SHOWN).map(scored);
  return similar.length > 0
    ? { status: "conflict", new: { text, kind }, similar, instruction: INSTRUCTION }
    : undefined;
}

function create(store: Store, draft: Draft): Outcome {
  const { text, kind = usualKind(draft), tags, scope_paths, content_hash } = draft;
  if (store.slots.size >= STORE_LIMIT) {
    const message = `This project has ${grouped(STORE_LIMIT)} memories, the most it can hold. Delete or merge some.`;
    throw new HandoffError(message, "memory_full");
  }
  const now = new Date();
  const id = newMemoryId(
    now,
    (candidate) => store.slots.has(candidate) || existsSync(memoryFile(store.folder, candidate)),
  );
  const times = { created_at: now.toISOString(), updated_at: now.toISOString() };
  const unused = { hit_count: 0, superseded_ids: [] };
  const memory = withPin({ id, text, kind, tags, scope_paths, content_hash, ...times, ...unused }, draft);
  const remarks = admit(store, memory, []);
  const related = draft.force ? [] : relatedMemories(store, text).slice(0, RELATED_SHOWN).map(short);
  putMemory(store, memory);
  return { status: "saved", id, ...(related.length > 0 && { possible_conflicts: related }), ...remarks };
}

function usualKind({ pin }: Draft): MemoryKind {
  return pin ? "rule" : "lesson";
}

/** What comes before a save's write. It throws if the memory is pinned and has no room. */
function admit(store: Store, memory: Memory, replaced: readonly Memory[]): Remarks {
  return { ...roomForPin(store, memory, replaced), ...vouchFor(store, memory) };
}

function withPin(memory: Memory, { pin }: Draft): Memory {
  return pin === undefined || pin === Boolean(memory.pinned) ? memory : { ...memory, pinned: pin || undefined };
}

function vouchFor({ workspace }: Store, memory: Memory): Vouching {
  if (recordSaved(workspace, memory)) return {};
  const cause = `${userConfigFolder()} is read-only, as HOME is in an agent's sandbox`;
  const next = `Outside the sandbox, save the same text again, or run: ${cliCommand("memory", "trust")}`;
  return { warning: `A query finds it, but it is not injected yet: ${cause}, so it is not recorded as yours. ${next}` };
}

function withLabels(memory: Memory, { tags, scope_paths }: Draft): Memory {
  return {
    ...memory,
    tags: union([memory.tags, tags]),
    scope_paths: union([memory.scope_paths, scope_paths]),
    updated_at: new Date().toISOString(),
  };
}

export async function remove(workspace: string, prefix: string): Promise<DeleteResult> {
  if (!loadMemorySettings(workspace).memory_enabled) return { status: "disabled", disabled: true };
  const { id } = findMemory(openStore(workspace, { fresh: true }), prefix);
  return withLock(memoryLock(workspace), () => {
    dropMemory(openStore(workspace), id);
    forgetUsage(workspace, id);
    // Opening takes the text out of the index on disk too.
    openStore(workspace);
    return { status: "deleted", id };
  });
}
