import * as z from "zod";
import { HandoffError } from "../../base/errors.ts";
import { isStandingFailure } from "../../evidence/checks/standing.ts";
import { freshnessText } from "../../evidence/statements.ts";
import { uncommittedPaths } from "../../evidence/workspace/checksums.ts";
import { readMessages } from "../../packet/read/messages.ts";
import type { OpenPacket } from "../../packet/store/find.ts";
import type { CheckFact, FileFact, WorkFacts } from "../../schema/work-facts.ts";
import { count } from "../../text/plural.ts";
import { callersPacket } from "../claims/delivery.ts";
import { isRepositoryPath, repositoryPath } from "../git.ts";
import { defineTask } from "../operation/define.ts";
import * as field from "../operation/fields.ts";
import { loadProseRedactor } from "../operation/free-text.ts";
import { type Provenance, write } from "../operation/write.ts";
import { type Fields, find, insert, now } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import type { RecordTable } from "../store/tables.ts";

export const ingestPacket = defineTask({
  name: "ingest_packet",
  heading: "Storage",
  description: "Record a handoff packet's checks and changed files in a task, once.",
  class: "action",
  input: z.object({ packet: field.optionalPath().describe("Id or path; default: the newest"), ...field.taskAndWriter }),
  cli: { name: "ingest", positionals: ["packet"], jsonWhenPiped: false },
  async run(call, input) {
    const packet = await callersPacket(call, input.packet);
    const { facts, source } = packet.head;
    const { packet_id } = source;
    if (!facts) {
      throw new HandoffError(
        `Packet ${packet_id} is of version 2, which lists no checks or files. Export its session again.`,
        "no_facts",
      );
    }
    const settled = facts.checks.filter(({ outcome }) => outcome !== "unknown");
    const unknown = facts.checks.length - settled.length;
    if (unknown > 0)
      call.warnings.push(`unknown_outcome: ${count(unknown, "check")} left out, neither passed nor failed.`);
    const redactor = await loadProseRedactor();
    const checks = settled.map((check) => ({
      ...originOf(packet, check, check.command),
      ...redactor.redact(testOf(check, facts, packet_id)),
    }));
    const touches = facts.files
      .filter(({ path }) => isRepositoryPath(path))
      .map((file) => ({ ...originOf(packet, file, file.path), ...touchOf(file, facts.files) }));

    return write(call, input, (store, by) => {
      const already_ingested = find(store, "ingested_packets", { task_ref: by.task_ref, packet_id }) !== undefined;
      if (!already_ingested) insert(store, "ingested_packets", { ...by, packet_id });
      const tests = addNew(store, "verified_tests", checks, by);
      const touched_files = addNew(store, "touched_files", touches, by);
      const data = { packet_id, already_ingested, tests, touched_files };
      return { data, entity: "packet", operation: "ingest", ids: [packet_id] };
    });
  },
});

/** Adds the rows that the task does not have yet, and counts them. */
function addNew<Name extends RecordTable>(store: Store, table: Name, rows: Fields<Name>[], by: Provenance): number {
  const { task_ref, lane_id } = by;
  const known = `SELECT id FROM ${table} WHERE uid = ? AND task_ref = ?`;
  const fresh = rows.filter(({ uid }) => !store.number(known, uid ?? null, task_ref));
  for (const row of fresh) insert(store, table, { ...row, task_ref, lane_id });
  return fresh.length;
}

/** Two packets of one session share their earlier facts, and a fact keeps the time at which it happened. */
function originOf(packet: OpenPacket, fact: CheckFact | FileFact, subject: string): Fields<"touched_files"> {
  const { source, facts } = packet.head;
  const own = fact.packet === undefined && fact.evidence !== null;
  const [message] = own ? readMessages(packet, fact.evidence ?? 1, fact.evidence ?? 1) : [];
  const time = [message?.timestamp, source.generated_at]
    .map((stamp) => Date.parse(stamp ?? ""))
    .find((stamp) => stamp <= Date.now());
  const session = source.session_id ?? source.packet_id;
  return {
    uid: JSON.stringify([fact.packet ?? session, fact.evidence, message?.timestamp, subject]),
    agent: source.agent,
    session,
    branch: facts?.git?.branch,
    created_at: time === undefined ? now() : new Date(time).toISOString(),
  };
}

/** A pass vouches for a commit only if it is known to have run on that commit's files. A failure needs no such proof. */
function testOf(check: CheckFact, { git, checks }: WorkFacts, packetId: string): Fields<"verified_tests"> {
  const passed = check.outcome === "passed";
  const clean = git !== null && uncommittedPaths(git).length === 0;
  // The close check cannot tell a lint from a test, so a lint alone must not satisfy it.
  const testsRan = checks.some(({ kind, current, outcome }) => kind === "test" && current && outcome !== "unknown");
  const mayStand = check.current !== false && check.files_changed_since === 0 && isStandingFailure(check, checks);
  const isOfCommit = check.packet === undefined && (passed ? check.current && clean && testsRan : mayStand);
  const note = check.current ? "" : `; ${freshnessText(check, (name) => name)}`;
  return {
    command: check.command,
    passed,
    commit_sha: isOfCommit ? git?.head : null,
    result: `${check.kind} ${check.outcome}: message ${check.evidence} of packet ${check.packet ?? packetId}${note}`,
    traces: [],
    trace_count: 0,
  };
}

function touchOf({ path, status }: FileFact, files: FileFact[]): Fields<"touched_files"> {
  const file_path = repositoryPath(path);
  if (status === "deleted") return { file_path, change_kind: "delete" };
  return { file_path, change_kind: files.some(({ moved_to }) => moved_to === path) ? "add" : "edit" };
}
