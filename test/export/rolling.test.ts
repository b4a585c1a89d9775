import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packetsOf } from "../support/packets.ts";
import { exported, piRecords, user } from "../support/pi-session.ts";
import { repository, writeFiles } from "../support/scratch.ts";

const session = (id, ...prompts) => piRecords(prompts.map(user), { id });
const idsIn = (workspace) => packetsOf(workspace).map(({ source }) => source.packet_id);

test("an automatic export replaces only its own session's automatic packet", async () => {
  const workspace = repository();
  const automatic = { workspace, automatic: true };
  const asked = await exported(session("a", "1"), { workspace });
  const other = await exported(session("b", "1"), automatic);
  await exported(session("a", "1", "2"), automatic);
  const latest = await exported(session("a", "1", "2", "3"), automatic);
  expect(idsIn(workspace)).toEqual([asked.packetId, other.packetId, latest.packetId]);
});

test("nothing is written when nothing is new, but another branch of the same length is new", async () => {
  const workspace = repository();
  const asked = await exported(session("a", "1", "2"), { workspace });
  expect((await exported(session("a", "1", "2"), { workspace, automatic: true })).packetId).toBe(asked.packetId);
  expect((await exported(session("a", "1", "other"), { workspace, automatic: true })).packetId).not.toBe(
    asked.packetId,
  );
});

test("an automatic packet that a later one cites is kept", async () => {
  const workspace = repository();
  const cited = await exported(session("a", "1"), { workspace, automatic: true });
  await exported(session("b", `handoff-packet: ${cited.packetId}`, "Go on"), { workspace });
  await exported(session("a", "1", "2"), { workspace, automatic: true });
  expect(idsIn(workspace)).toContain(cited.packetId);
});

test("a file that the user put beside an automatic packet is never removed", async () => {
  const workspace = repository();
  const { folder } = await exported(session("a", "1"), { workspace, automatic: true });
  writeFiles(folder, { "notes.md": "Mine" });
  await exported(session("a", "1", "2"), { workspace, automatic: true });
  expect(readFileSync(join(folder, "notes.md"), "utf8")).toBe("Mine");
});

test("an automatic packet keeps its id while its messages keep their numbers", async () => {
  const automatic = { workspace: repository(), automatic: true };
  const { packetId } = await exported(session("a", "1", "2"), automatic);
  await exported(session("a", "1", "2", "3"), automatic);
  expect(packetsOf(automatic.workspace)).toMatchObject([{ source: { packet_id: packetId }, messages: { length: 3 } }]);
  expect((await exported(session("a", "1", "2", "other", "4"), automatic)).packetId).not.toBe(packetId);
});
