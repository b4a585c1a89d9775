import { chmodSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { MAX_MESSAGES, MAX_PAGE_CHARACTERS } from "../../shared/view/evidence.ts";
import { viewPacket } from "../../shared/view/write.ts";
import { handoff, ROOT, run } from "../support/cli.ts";
import { bash, user } from "../support/pi-session.ts";
import { VERSION_2 } from "../support/receiving.ts";
import { git, repository } from "../support/scratch.ts";
import { dataIn, viewOf } from "./pages.ts";

const messagesIn = (file) => dataIn(file).messages;

test("handoff view writes an owner-only page into the newest packet, unseen by git and free of local paths", async () => {
  const cwd = repository();
  const [json] = (await handoff(["export", join(ROOT, "fixtures/demo-session.jsonl")], { cwd })).stdout.split("\n");
  const file = join(dirname(json), "handoff.html");
  expect(await handoff(["view"], { cwd })).toMatchObject({ code: 0, stdout: `${file}\n` });
  chmodSync(file, 0o644);
  const again = JSON.parse((await handoff(["view", "--json"], { cwd })).stdout);
  expect(again).toMatchObject({ file, bytes: statSync(file).size, messages_shortened: 0, messages_omitted: 0 });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(git(cwd, "status", "--porcelain")).toBe("");
  expect([cwd, ROOT].filter((path) => readFileSync(file, "utf8").includes(path))).toEqual([]);
});

test("A page replaces no other file, and follows no link", async () => {
  const { workspace, jsonFile, file } = await viewOf([user("Hello.")]);
  const before = readFileSync(jsonFile, "utf8");
  const refused = await handoff(["view", "--out", jsonFile], { cwd: workspace });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("exists and is not a page of ours") });
  rmSync(file);
  symlinkSync(jsonFile, file);
  await expect(viewPacket(workspace)).rejects.toMatchObject({ code: "bad_destination" });
  expect(readFileSync(jsonFile, "utf8")).toBe(before);
});

test("A version 2 packet is redacted on its way into the page", async () => {
  const { file } = await viewOf([user("Hello.")], (packet) => {
    packet.handoff_version = 2;
    delete packet.facts;
    packet.briefing.content = "Log in with DB_PASSWORD=hunter22";
    packet.messages[0].content = "DB_PASSWORD=hunter22";
  });
  expect(readFileSync(file, "utf8")).not.toContain("hunter22");
  expect(messagesIn(file)[0].content).toBe("DB_PASSWORD=[REDACTED:password]");
});

test("Past the limit on messages, the page keeps the latest and the cited", async () => {
  const view = await viewOf([user("Hello.")], (packet) => {
    packet.stats.messages_written = MAX_MESSAGES + 10;
    packet.messages = Array.from({ length: MAX_MESSAGES + 10 }, (_, at) => ({ ...packet.messages[0], index: at + 1 }));
    packet.briefing.content = "See [#1] and [#4].";
  });
  expect(view).toMatchObject({ messages: MAX_MESSAGES + 2, messages_omitted: 8 });
  expect(
    messagesIn(view.file)
      .slice(0, 3)
      .map(({ index }) => index),
  ).toEqual([1, 4, 11]);
});

test("Past the limit on text, the longest messages are shortened and the short ones stay whole", async () => {
  const view = await viewOf([
    user("Hello."),
    Array.from({ length: 300 }, () => bash("cat log", "line ".repeat(18_000))),
  ]);
  const kept = messagesIn(view.file).reduce(
    (sum, { content, cut }) => sum + content.length + (cut?.tail.length ?? 0),
    0,
  );
  expect(view).toMatchObject({ messages: 601, messages_shortened: 300 });
  expect(kept).toBe(MAX_PAGE_CHARACTERS);
});

test("The page's script passes the type checker", async () => {
  const checked = await run(process.execPath, [join(ROOT, "node_modules/typescript/bin/tsc"), "-p", "page"], {
    cwd: ROOT,
  });
  expect(checked).toMatchObject({ code: 0, stdout: "" });
});

test("The page of a packet that git tracks is written where git does not see it", async () => {
  const cwd = repository({ "docs/handoff.json": readFileSync(VERSION_2) });
  const { file, packet_id: id } = await viewPacket(cwd, join(cwd, "docs"));
  expect([file, git(cwd, "status", "--porcelain")]).toEqual([join(cwd, ".handoffs", "pages", `${id}.html`), ""]);
});
