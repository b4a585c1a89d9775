import { existsSync, readdirSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packPacket, prunePackets, unpackPacket } from "../../../shared/index.ts";
import { handoff } from "../../support/cli.ts";
import { daysAgo, packetIn, setSource } from "../../support/receiving.ts";
import { git, repository, writeFiles } from "../../support/scratch.ts";

async function aged(...days) {
  const workspace = repository();
  const packets = [];
  for (const age of days) {
    packets.push(await packetIn(workspace));
    setSource(packets.at(-1).jsonFile, { generated_at: daysAgo(age) });
  }
  return { workspace, packets, left: () => days.filter((_, at) => existsSync(packets[at].folder)) };
}

test.each([
  [
    ["--older-than", "7d"],
    [1, 5],
  ],
  [["--older-than", "48h"], [1]],
  [
    ["--older-than", "2 weeks"],
    [1, 5, 10],
  ],
  [["--keep", "1"], [1]],
  [
    ["--keep", "3", "--older-than", "2"],
    [1, 5, 10],
  ],
  [
    ["--keep", "0", "--dry-run"],
    [1, 5, 10, 40],
  ],
])("prune %j leaves the packets of ages %j", async (flags, expected) => {
  const { workspace, left } = await aged(1, 5, 10, 40);
  expect((await handoff(["prune", ...flags], { cwd: workspace })).code).toBe(0);
  expect(left()).toEqual(expected);
});

test.each([[[]], [["--keep", "-1"]], [["--older-than", "3m"]]])("prune %j is a wrong call", async (flags) => {
  const { workspace, left } = await aged(400);
  expect([(await handoff(["prune", ...flags], { cwd: workspace })).code, left()]).toEqual([2, [400]]);
});

test("nothing but our own readable, untracked packets is touched", async () => {
  const { workspace, packets, left } = await aged(1, 2, 3, 4);
  const linked = await packetIn();
  writeFiles(workspace, { ".handoffs/notes.txt": "mine", ".handoffs/drafts/a.md": "mine" });
  symlinkSync(linked.folder, join(workspace, ".handoffs", "link"));
  writeFiles(packets[0].folder, { "review.md": "mine" });
  git(workspace, "add", "-f", packets[1].jsonFile);
  truncateSync(packets[2].jsonFile, 500);
  const { spared } = await prunePackets({ keep: 0 }, { workspace });
  expect(spared.map(({ reason }) => reason).sort()).toEqual([
    "git tracks it",
    "it cannot be read, so it may not be ours",
    "its folder also holds review.md",
  ]);
  expect(left()).toEqual([1, 2, 3]);
  expect(readdirSync(join(workspace, ".handoffs"))).toEqual(expect.arrayContaining(["drafts", "link", "notes.txt"]));
  expect(existsSync(linked.jsonFile)).toBe(true);
});

test("what a remaining packet inherits from stays, unless asked", async () => {
  const { workspace, packets, left } = await aged(1, 2, 3, 4);
  for (const at of [0, 1]) setSource(packets[at].jsonFile, { parent_packet_id: packets[at + 1].packetId });
  await prunePackets({ keep: 1 }, { workspace });
  expect(left()).toEqual([1, 2, 3]);
  await prunePackets({ keep: 1, ancestors: true }, { workspace });
  expect(left()).toEqual([1]);
});

test("an old packet that has just arrived is new here, and does not push out the default", async () => {
  const { file } = await packPacket({}, { workspace: (await aged(90)).workspace });
  const { workspace, left } = await aged(1);
  const { folder } = await unpackPacket({ file }, { workspace });
  expect((await prunePackets({ olderThanDays: 30 }, { workspace })).removed).toEqual([]);
  await prunePackets({ keep: 1 }, { workspace });
  expect([left(), existsSync(folder)]).toEqual([[1], false]);
});
