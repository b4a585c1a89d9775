import { expect, test } from "vitest";
import { HandoffManager, InboxTransport, TransportFactory } from "../../../shared/transfer/index.ts";
import { agent, at, context, outcomes } from "../support.ts";
import { person } from "../workspaces.ts";

test("A conversation waits in a local agent's inbox, once for each id, and only for agents that name the inbox.", async () => {
  const me = person();
  const manager = new HandoffManager(
    {},
    { transportFactory: new TransportFactory([new InboxTransport({ workspace: me.cwd })]) },
  );
  const handoff = context([agent("remote"), at("local", undefined, "inbox")]);
  const first = await manager.executeHandoff(handoff, { sourceAgent: agent("triage") });
  await manager.executeHandoff(handoff, { sourceAgent: agent("triage"), handoffId: first.handoffId });
  expect(outcomes(first)).toEqual(["remote failed unavailable", "local accepted"]);
  expect((await me.json("task", "inbox", "--agent", "local")).data.items).toMatchObject([
    { from: "triage", note: expect.stringContaining("user: Why does src/lib.rs not build?") },
  ]);
});
