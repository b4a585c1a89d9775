import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { exported, piRecords, tool, user } from "../support/pi-session.ts";
import { git, repository } from "../support/scratch.ts";

const reads = (file) => tool("read", { path: file }, readFileSync(file, "utf8"));
const hop = (workspace, id, ...items) => exported(piRecords([user("Go"), ...items], { id }), { workspace });
const parentOf = (result) => result.packet.source.parent_packet_id;

test.each(["jsonFile", "markdownFile", "briefingFile"])("reading a packet's %s makes it the parent", async (file) => {
  const workspace = repository();
  const first = await hop(workspace, "a");
  expect(parentOf(await hop(workspace, "b", reads(first[file])))).toBe(first.packetId);
});

test("looking back at an ancestor does not make it the parent", async () => {
  const workspace = repository();
  const first = await hop(workspace, "a");
  const second = await hop(workspace, "b", reads(first.briefingFile));
  const third = await hop(workspace, "c", reads(second.briefingFile));
  expect(parentOf(await hop(workspace, "d", reads(third.briefingFile), reads(first.briefingFile)))).toBe(
    third.packetId,
  );
});

test("the session's own packet, another project's and one that git tracks are no parents", async () => {
  const workspace = repository();
  const first = await hop(workspace, "a");
  expect(parentOf(await hop(workspace, "a", reads(first.briefingFile)))).toBe(null);
  expect(parentOf(await hop(repository(), "b", reads(first.briefingFile)))).toBe(null);
  git(workspace, "add", "--force", first.folder);
  expect(parentOf(await hop(workspace, "c", reads(first.briefingFile)))).toBe(null);
});
