// What the sender and the receiver are told.

import { resolve } from "node:path";
import { cliCommand, printedLine } from "../base/installation.ts";
import { findWorkspace } from "../base/workspace.ts";
import { count, size } from "../text/plural.ts";
import { shortText } from "../text/terminal.ts";
import type { Applied } from "./apply.ts";
import type { Changes } from "./format.ts";
import type { Packed } from "./pack.ts";
import type { Unpacked } from "./unpack.ts";

const FILES_LISTED = 30;
/** The most characters of each kind of thing that is named. */
const WIDTHS = { agent: 40, branch: 80, reason: 240, path: 120, sha: 12 };

export function packReport({
  file,
  bytes,
  packet_id: id,
  packets,
  missing_ancestor: missing,
  changes,
}: Packed): string {
  const described = packets.toReversed().map((packet) => {
    const messages = packet.messages === 0 ? "no messages" : count(packet.messages, "message");
    const dropped = packet.dropped ? `, with ${packet.dropped} and what cites them left out` : "";
    const role = packet.packet_id === id ? "Packet" : "Its ancestor";
    return `- ${role} ${packet.packet_id} (${shortText(packet.agent, WIDTHS.agent)}): the briefing, the facts and ${messages}${dropped}; ${count(packet.secrets_redacted, "secret")} redacted`;
  });
  const withheld = changes?.left_out.some(({ path }) => !path.endsWith("/")) || changes?.commits?.sent_as === "patch";
  return [
    `${file} (${size(bytes)}) holds:`,
    ...described,
    ...(changes
      ? workSummary(changes).map((line) => `- ${line}`)
      : ["- No commits or uncommitted work; --changes adds them"]),
    ...(missing ? [`Its ancestor ${missing} is not in it, so citations of that one will not open.`] : []),
    ...(changes ? leftOut(changes) : []),
    ...(withheld ? ["To send such a file all the same, add --allow-secret PATH."] : []),
    ...(changes?.commits?.sent_as === null
      ? ["Push them first, or name a commit that your teammate has with --base."]
      : []),
    "Prompts, code and command output can hold private details that no rule knows, so review before you send it.",
    `Your teammate runs: handoff unpack FILE${changes?.base ? " --apply" : ""}`,
  ].join("\n");
}

export function unpackReport(workspace: string, file: string, unpacked: Unpacked & { applied?: Applied }): string {
  const { packet_id: id, folder, messages, ancestors, changes, applied } = unpacked;
  const family = ancestors.length > 0 ? `, with ${count(ancestors.length, "ancestor")}` : "";
  const elsewhere = applied && applied.worktree !== findWorkspace(workspace) ? ["--cwd", applied.worktree] : [];
  const lines = [
    `Packet ${id} (${count(messages, "message")}${family}) ${unpacked.already_here ? "was already" : "is now"} in ${folder}`,
    `It came from elsewhere, so it is never the default. To open it: ${cliCommand("resume", id, ...elsewhere)}`,
  ];
  if (!changes) return lines.join("\n");
  const outcome = applied
    ? [
        `The work is on the new branch ${applied.branch}, in ${applied.worktree}. What the sender had not committed is uncommitted there too.`,
      ]
    : howToApply(workspace, file, changes, unpacked);
  return [...lines, "", ...workSummary(changes), ...leftOut(changes), ...outcome].join("\n");
}

function howToApply(workspace: string, file: string, changes: Changes, unpacked: Unpacked): string[] {
  const { patch_file: patch, bundle_file: bundle } = unpacked;
  if (!patch && !bundle) return [];
  const branch = changes.branch ? ` of the branch ${shortText(changes.branch, WIDTHS.branch)}` : "";
  const base = changes.base ? ` The work stands on commit ${changes.base.slice(0, WIDTHS.sha)}${branch}.` : "";
  const onBranch = ["To put all of it on a new branch, run:", `  ${cliCommand("unpack", resolve(file), "--apply")}`];
  const byHand = [
    "To apply only the patch, where you are, read it and run:",
    `  ${printedLine(["git", "-C", findWorkspace(workspace), "apply", patch ?? ""])}`,
  ];
  return [`Nothing has been applied.${base}`, ...(changes.base ? onBranch : []), ...(patch ? byHand : [])];
}

function workSummary(changes: Changes): string[] {
  const { commits } = changes;
  return [
    ...(commits?.sent_as === "bundle" ? [`A bundle of ${count(commits.count, "commit")}`] : []),
    patchSummary(changes),
  ];
}

function commitsLeftOut({ commits, unpushed_commits: unpushed }: Changes): string[] {
  if (commits?.sent_as === "bundle" || (!commits && unpushed === 0)) return [];
  const those = count(commits?.count ?? unpushed, "unpushed commit");
  const reasons = (commits?.reasons ?? [])
    .slice(0, FILES_LISTED)
    .map((reason) => `  ${shortText(reason, WIDTHS.reason)}`);
  const warning =
    commits?.sent_as === "patch"
      ? `Warning: the pack has the changes of ${those} in its patch, without their history.`
      : `Warning: the pack lacks ${those} that the patch builds on.`;
  return [warning, ...reasons];
}

function patchSummary({ files }: Changes): string {
  if (files.length === 0) return "No patch: there was no uncommitted work to send";
  const names = files.slice(0, FILES_LISTED).map((path) => shortText(path, WIDTHS.path));
  const rest = files.length > FILES_LISTED ? `, and ${files.length - FILES_LISTED} more` : "";
  return `A patch of ${count(files.length, "file")}: ${names.join(", ")}${rest}`;
}

function leftOut(changes: Changes): string[] {
  const lines = changes.left_out.map(
    ({ path, reason }) =>
      `Warning: ${shortText(path, WIDTHS.path)} is not in the patch: ${shortText(reason, WIDTHS.reason)}.`,
  );
  const rest = lines.splice(FILES_LISTED).length;
  const more = rest > 0 ? [`Warning: ${rest} more are left out; --json lists them.`] : [];
  return [...lines, ...more, ...commitsLeftOut(changes)];
}
