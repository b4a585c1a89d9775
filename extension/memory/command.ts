import { parseArgs } from "node:util";
import type { ExtensionCommandContext } from "@mariozechner/pi-coding-agent";
import { codeOf, HandoffError, INVALID_INPUT } from "../../shared/base/errors.ts";
import type { OperationContext } from "../../shared/base/operation.ts";
import { suggest } from "../../shared/memory/filling/suggest.ts";
import { keep } from "../../shared/memory/filling/suggestions.ts";
import {
  cleanupOperation,
  deleteOperation,
  editOperation,
  listOperation,
  pinOperation,
  queryOperation,
  saveOperation,
  trustOperation,
  unpinOperation,
  updateConfigOperation,
} from "../../shared/memory/operations.ts";
import {
  inBrief,
  presentChange,
  presentCleanup,
  presentDelete,
  presentList,
  presentQuery,
  presentSave,
  presentSuggestions,
  presentTrust,
} from "../../shared/memory/present.ts";
import type { Memory } from "../../shared/memory/record.ts";
import { loadMemorySettings } from "../../shared/memory/settings.ts";
import { inert } from "../../shared/text/terminal.ts";
import { operationContext, tell, unquoted } from "../host.ts";
import { choose } from "./offer.ts";

const USAGE =
  "Use /handoff-memory with: suggest [PACKET], list [ID], save [--pin] TEXT, query TEXT, pin [ID], unpin [ID], " +
  "edit [ID [TEXT]], delete ID, cleanup, trust [--always|--revoke] or config [NAME VALUE].";
const LEADING_FLAGS = /^(?:--(?:force|pin|(?:kind|tag|scope|merge-into|absorb)\s+\S+)(?:\s+|$))*/;

const UNCHANGED = "Nothing was changed.";
const CHOICES = 20;

export async function runMemoryCommand(args: string, ctx: ExtensionCommandContext): Promise<void> {
  const [name = ""] = args.trim().split(/\s/, 1);
  const rest = args.trim().slice(name.length).trim();
  const context = operationContext(ctx);
  if (name === "pin" || name === "unpin") return tell(ctx, await setPin(name, rest, context, ctx));
  if (name === "edit") return tell(ctx, await edit(rest, context, ctx));
  if (name !== "" && name !== "suggest") return tell(ctx, await answer(name, rest, context));
  try {
    tell(ctx, await offerRules(context.workspace, rest || undefined, ctx));
  } catch (error) {
    if (rest !== "" || codeOf(error) !== "packet_not_found") throw error;
    tell(ctx, `There is no handoff to take rules from yet. Run /handoff-export first.\n${USAGE}`);
  }
}

async function answer(name: string, rest: string, context: OperationContext): Promise<string> {
  if (name === "list") return presentList(await listOperation.call({ id: rest || undefined }, context));
  if (name === "save") return presentSave(await saveOperation.call(typedInput(rest), context));
  if (name === "query") return presentQuery(await queryOperation.call({ text: rest }, context));
  if (name === "delete") return presentDelete(await deleteOperation.call({ id: rest }, context));
  if (name === "config") return configure(rest, context);
  if (name === "cleanup" && rest === "") return presentCleanup(await cleanupOperation.call({}, context));
  if (name === "trust" && ["", "--always", "--revoke"].includes(rest)) {
    return presentTrust(
      await trustOperation.call({ always: rest === "--always", revoke: rest === "--revoke" }, context),
    );
  }
  throw new HandoffError(USAGE, INVALID_INPUT);
}

async function setPin(
  verb: "pin" | "unpin",
  typed: string,
  context: OperationContext,
  ctx: ExtensionCommandContext,
): Promise<string> {
  const id = typed || (await pickMemory(verb, context, ctx, ({ pinned }) => Boolean(pinned) === (verb === "unpin")));
  if (!id) return UNCHANGED;
  return presentChange(await (verb === "pin" ? pinOperation : unpinOperation).call({ id }, context));
}

/** With nothing after the id, Pi's editor opens on the memory's text. */
async function edit(line: string, context: OperationContext, ctx: ExtensionCommandContext): Promise<string> {
  const [typed = ""] = line.split(/\s/, 1);
  const id = typed || (await pickMemory("edit", context, ctx, () => true));
  if (!id) return UNCHANGED;
  const changes = line.slice(typed.length).trim();
  if (changes || !ctx.hasUI) return presentChange(await editOperation.call({ id, ...typedInput(changes) }, context));
  const before = inert((await listOperation.call({ id }, context)).memories[0]?.text ?? "");
  const text = await ctx.ui.editor("Edit the memory", before);
  if (text === undefined || text.trim() === before) return UNCHANGED;
  return presentChange(await editOperation.call({ id, text }, context));
}

/** The id of the one that the user picks, newest first. */
async function pickMemory(
  verb: string,
  context: OperationContext,
  ctx: ExtensionCommandContext,
  fits: (memory: Memory) => boolean,
): Promise<string | undefined> {
  if (!ctx.hasUI) throw new HandoffError(`Give an id: /handoff-memory ${verb} ID. "list" shows them.`, INVALID_INPUT);
  const fitting = (await listOperation.call({}, context)).memories.filter(fits).reverse();
  if (fitting.length === 0) throw new HandoffError(`There is no memory to ${verb}.`, "memory_not_found");
  const lines = fitting.slice(0, CHOICES).map((memory) => inert(inBrief(memory)));
  const more = fitting.length > CHOICES ? ` These are the newest ${CHOICES}; give an id for another.` : "";
  const picked = await ctx.ui.select(`Which memory do you want to ${verb}?${more}`, lines);
  return fitting[lines.indexOf(picked ?? "")]?.id;
}

/** Flags count only ahead of the text, which may well speak of `git push --force`. A last `--pin` is one too. */
function typedInput(typed: string): object {
  const line = typed.replace(/^(.*\S)\s+--pin$/s, "--pin $1");
  const flags = LEADING_FLAGS.exec(line)?.[0] ?? "";
  const on = { type: "boolean" } as const;
  const one = { type: "string" } as const;
  const many = { type: "string", multiple: true } as const;
  const { values } = parseArgs({
    args: flags.split(/\s+/).filter(Boolean),
    options: { force: on, pin: on, kind: one, "merge-into": one, tag: many, scope: many, absorb: many },
  });
  const { force, pin, kind, tag: tags, scope: scope_paths, absorb: absorb_ids, "merge-into": merge_into } = values;
  const text = unquoted(line.slice(flags.length)) || undefined;
  const fields = { text, force, pin, kind, tags, scope_paths, absorb_ids, merge_into };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

async function configure(line: string, context: OperationContext): Promise<string> {
  const [name, ...value] = line.split(/\s+/);
  if (name) await updateConfigOperation.call({ updates: { [name]: value.join(" ") } }, context);
  return Object.entries(loadMemorySettings(context.workspace))
    .map((setting) => setting.join(" = "))
    .join("\n");
}

/** Lets the user pick rules to save, one at a time. Without a UI, it only lists them. Returns what to show. */
async function offerRules(
  workspace: string,
  packet: string | undefined,
  ctx: ExtensionCommandContext,
): Promise<string> {
  const found = await suggest(workspace, packet, []);
  const offered = found.suggestions.filter(({ saved_as }) => !saved_as);
  if (!ctx.hasUI || offered.length === 0) return presentSuggestions(found);
  const chosen = await choose(`In packet ${found.packet_id}. Pick one to keep as project memory.`, offered, ctx);
  return (await keep(workspace, chosen, { pin: false })).map(presentSave).join("\n") || "Nothing was saved.";
}
