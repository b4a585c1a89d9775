import { expect, test } from "vitest";
import { ended } from "../../shared/agents/reading/actions.ts";
import { callCollector } from "../../shared/agents/reading/delegation.ts";
import { emitAll, promptEvent, replyEvent, resultEvent } from "../../shared/agents/reading/events.ts";

test("A subagent's call keeps what was said since the one before, but not the report of an earlier task", () => {
  const { calls, sink } = callCollector();
  const done = (action) => resultEvent("tool", null, "out", ended("ok"), action);
  const events = [
    [replyEvent("I will look."), done({ type: "read", path: "a" }), replyEvent("It leaks.")],
    [done({ type: "write", path: "a" }), done({ type: "shell", command: "make" }), replyEvent("The report.")],
    [promptEvent("Go on."), replyEvent("Again."), done({ type: "shell", command: "make" })],
  ];
  emitAll(sink, events.flat(), { sourceRole: "", timestamp: null, sourceId: null });
  expect(calls.map(({ said }) => said)).toEqual(["I will look.\n\nIt leaks.", undefined, "Again."]);
});

test("Of what a subagent read, only a file that may hold a secret is kept", () => {
  const { calls, sink } = callCollector();
  const reads = ["a.ts", ".env"].map((path) =>
    resultEvent("read", null, `in ${path}`, ended("ok"), { type: "read", path }),
  );
  emitAll(sink, reads, { sourceRole: "", timestamp: null, sourceId: null });
  expect(calls.map(({ output }) => output)).toEqual(["in .env"]);
});
