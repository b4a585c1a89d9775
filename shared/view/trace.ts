// The facts keep only the latest run of a check and the latest change of a file. The page wants every one, so its
// calls are followed again, by the code that found the facts.
import { type Places, placesOf } from "../evidence/calls/places.ts";
import { replay, type Work } from "../evidence/calls/replay.ts";
import { attemptsIn } from "../evidence/checks/latest.ts";
import { MAY_CHECK } from "../evidence/checks/programs.ts";
import { verdictOf } from "../evidence/checks/verdict.ts";
import { listFiles } from "../evidence/files/list.ts";
import { pathOf } from "../evidence/files/tree.ts";
import { wasVersion2 } from "../packet/read/version-2.ts";
import type { AnyPacketHead } from "../schema/packet.ts";
import type { FileFact } from "../schema/work-facts.ts";
import { filesOf } from "./call-text.ts";
import { timelineOf } from "./conversation.ts";
import type { PageFile, PageMessage } from "./page-data.ts";
import { messagesOf, stepsOf, typeOf } from "./steps.ts";

type Changes = Map<string, Set<PageMessage | undefined>>;

/** Finds the call of which a message is a part. */
interface Calls {
  /** By its position in the page, from 1. */
  at(position: number | null): PageMessage | undefined;
  citedBy(fact: Pick<FileFact, "evidence" | "packet">): PageMessage | undefined;
}

/** Marks the calls that failed or changed a file, and gives the files. */
export async function traceCalls(messages: PageMessage[], head: AnyPacketHead): Promise<PageFile[]> {
  const facts = wasVersion2(head) ? null : head.facts;
  const calls = callsIn(messages);
  const { work, changes } = await followCalls(messages, head.source.cwd, facts?.files ?? [], calls);

  const failures = facts ? [...facts.errors, ...facts.checks.filter(({ outcome }) => outcome === "failed")] : [];
  for (const call of [...failures.map(calls.citedBy), ...failedChecks(work).map(calls.at)])
    if (call) call.failed = true;

  const { files: listed, omitted } = facts
    ? { files: facts.files, omitted: facts.omitted.files }
    : listFiles(work.ledger, work.places);
  const files = omitted ? listed : [...listed, ...unlistedFiles(listed, changes, work.places)];
  const spellingIn = spellings(work.places);
  for (const file of files) {
    for (const call of new Set(changes.get(file.path)).add(facts ? calls.citedBy(file) : undefined)) {
      if (!call) continue;
      call.changed ??= [];
      call.changed.push({ path: file.path, named: spellingIn(call, file.path) });
    }
  }
  return files;
}

function callsIn(messages: PageMessage[]): Calls {
  const calls = new Map(stepsOf(messages).flatMap((step) => messagesOf(step).map((part) => [part, step.message])));
  const numbered = new Map([...calls].map(([{ index }, call]) => [index, call]));
  return {
    at(position) {
      const message = messages[(position ?? 0) - 1];
      return message && calls.get(message);
    },
    citedBy: ({ evidence, packet }) => (packet || evidence === null ? undefined : numbered.get(evidence)),
  };
}

/** A packet does not say whether its shell stayed where a `cd` left it. The reading that fits the facts better is taken. */
async function followCalls(
  messages: PageMessage[],
  cwd: string,
  known: FileFact[],
  { at, citedBy }: Calls,
): Promise<{ work: Work; changes: Changes }> {
  const follow = async (shellKeepsFolder: boolean) => {
    const work = await replay(timelineOf(messages, cwd, shellKeepsFolder), placesOf(cwd));
    const changes = changesByPath(work, at);
    const unexplained = known.filter((file) => citedBy(file) && !changes.get(file.path)?.has(citedBy(file)));
    return { work, changes, misses: unexplained.length };
  };
  const fresh = await follow(false);
  const kept = fresh.misses > 0 ? await follow(true) : fresh;
  return kept.misses < fresh.misses ? kept : fresh;
}

function changesByPath({ ledger, calls, places }: Work, callAt: Calls["at"]): Changes {
  const changes: Changes = new Map();
  for (const { node, time, kind } of ledger.journal) {
    const call = calls[Math.floor(time) - 1];
    if (kind !== "change" || !call) continue;
    const path = places.show(pathOf(node)) + (node.children ? "/" : "");
    changes.set(path, (changes.get(path) ?? new Set()).add(callAt(call.evidence)));
  }
  return changes;
}

/** An edit that was undone, or left on another branch, is still part of what happened. */
function unlistedFiles(listed: FileFact[], changes: Changes, places: Places): (FileFact & PageFile)[] {
  const known = new Set(listed.map(({ path }) => path));
  return [...changes]
    .filter(([path]) => !known.has(path) && places.inProject(places.resolve(places.root, path)))
    .filter(([, calls]) => [...calls].some((call) => call && typeOf(call) === "edit"))
    .map(([path]) => ({ path, status: "changed", evidence: null, unlisted: true }));
}

/** How a patch of several files names one of them. It may count from a folder that the packet does not tell. */
function spellings(places: Places): (call: PageMessage, path: string) => string | undefined {
  const namedIn = new Map<PageMessage, { typed: string; shown: string[] }[]>();
  return (call, path) => {
    const named =
      namedIn.get(call) ??
      filesOf(call).map(({ path: typed, movedTo = typed }) => ({
        typed,
        shown: [typed, movedTo].map((name) => places.show(places.resolve(places.root, name))),
      }));
    namedIn.set(call, named);
    if (named.length < 2) return undefined;
    const exact = named.find(({ shown }) => shown.includes(path));
    return (exact ?? named.find(({ shown }) => shown.some((name) => path.endsWith(`/${name}`))))?.typed;
  };
}

function failedChecks({ calls, places, runsOf, output }: Work): number[] {
  return calls
    .filter(({ action, result }) => result && action.type === "shell" && MAY_CHECK.test(action.command))
    .filter((call) =>
      attemptsIn(call, runsOf(call), places, () => output(call)).some(
        (attempt) => attempt.run.sure && verdictOf(attempt, output(call))?.outcome === "failed",
      ),
    )
    .map(({ message }) => message.index);
}
