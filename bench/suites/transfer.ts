import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import type { AgentCapabilities, HandoffContext, Message } from "../../shared/transfer/index.ts";
import { CLI, compare, emptyNode, medians, node, ROOT, type Row, scratchFolder } from "../harness.ts";

const LIBRARY = pathToFileURL(join(ROOT, "dist", "transfer.js")).href;
const WORDS = "the parser fails on empty rows and we need to keep old flags while tests cover each error path".split(
  " ",
);

export default async function* transfer(): AsyncIterable<Row> {
  yield compare("Importing the transfer library, against `node -e 0`", {
    ours: () => node(["-e", `import(${JSON.stringify(LIBRARY)})`]),
    baseline: emptyNode,
  });
  yield* library();
  yield* commands();
}

async function* library(): AsyncIterable<Row> {
  const kit: typeof import("../../shared/transfer/index.ts") = await import(LIBRARY);
  const client = { callTool: async () => ({ accepted: true }), ping: async () => {} };
  const manager = new kit.HandoffManager(
    {},
    { transportFactory: new kit.TransportFactory([new kit.MCPTransport(client)]) },
  );
  const handoff = (messages: number, agents: number) => {
    const context = contextOf(messages, agents);
    return async () => {
      const { success, error } = await manager.executeHandoff(context);
      if (!success) throw error ?? new Error("The handoff was not routed.");
    };
  };
  for (const messages of [10, 1000]) {
    const { ours } = await medians(201, { ours: handoff(messages, 10) });
    yield { name: `One handoff of ${messages.toLocaleString("en")} messages among 10 agents`, ours, unit: "ms" };
  }
  const tenfold = { target: 11 };
  yield compare(
    "A handoff among 1,000 agents, against 100",
    { ours: handoff(10, 1000), baseline: handoff(10, 100) },
    tenfold,
  );
  const [large, small] = [conversation(20_000), conversation(2000)];
  for (const Compressor of [kit.HybridCompressor, kit.SummaryCompressor, kit.SlidingWindowCompressor]) {
    const compressor = new Compressor();
    const jobs = { ours: () => compressor.compress(large), baseline: () => compressor.compress(small) };
    yield compare(`${Compressor.name}, 20,000 messages against 2,000`, jobs, tenfold);
  }
}

async function* commands(): AsyncIterable<Row> {
  const serve = [CLI, "serve-http", "--receive", "--port", "0", "--json"];
  const receiver = spawn(process.execPath, serve, { cwd: scratchFolder(), stdio: ["ignore", "pipe", "ignore"] });
  try {
    const { url, token_file: token } = JSON.parse(
      String(await once(createInterface({ input: receiver.stdout }), "line")),
    );
    const cwd = scratchFolder();
    const cli = (...args: string[]): string => node([CLI, ...args], { cwd });
    cli("agent", "register", "mcp", "--url", url, "--token-file", token);
    cli("agent", "register", "http", "--url", new URL(url).origin, "--token-file", token);
    yield compare("`handoff agent list`, against `node -e 0`", {
      ours: () => cli("agent", "list"),
      baseline: emptyNode,
    });

    for (const [label, messages, runs] of [["200 kB", 500, 7] as const, ["20 MB", 50_000, 3] as const]) {
      const entries = conversation(messages).map(({ role, content }) => ({ role, content }));
      writeFileSync(join(cwd, "session.json"), JSON.stringify({ sourceAgent: "bench", cwd, entries }));
      for (const transport of ["http", "mcp"]) {
        // Each run needs a packet that has not arrived yet.
        const fresh = Array.from(
          { length: runs + 1 },
          () => JSON.parse(cli("export", "session.json", "--json")).packet_id,
        );
        const elsewhere = scratchFolder();
        const ours = (): string => cli("send", fresh[0], "--to", transport);
        const baseline = (): string => {
          const { file } = JSON.parse(cli("pack", fresh.shift(), "--json"));
          return node([CLI, "unpack", file], { cwd: elsewhere });
        };
        yield await compare(
          `\`handoff send\` of ${label} by ${transport}, against pack and unpack`,
          { ours, baseline },
          { runs },
        );
      }
    }
  } finally {
    receiver.kill();
  }
}

function conversation(length: number): Message[] {
  let state = 1;
  const random = (below: number): number => {
    state = (state * 48_271) % 0x7fffffff;
    return state % below;
  };
  const sentence = (): string =>
    `${Array.from({ length: 6 + random(12) }, () => WORDS[random(WORDS.length)]).join(" ")}.`;
  return Array.from({ length }, (_, at) => ({
    id: `m${at}`,
    role: at % 2 === 0 ? "user" : "assistant",
    content: `${sentence()} ${sentence()} See src/part${random(400)}.ts in v1.${random(40)}. ${sentence()} ${sentence()}`,
    timestamp: new Date(at * 1000),
  }));
}

function contextOf(messages: number, agents: number): HandoffContext {
  const agent = (at: number): AgentCapabilities => ({
    agentId: `agent${at}`,
    agentName: `Agent ${at}`,
    skills: [`skill${at % 5}`, "review"],
    domains: [`skill${at % 5}`],
    languages: ["en"],
    maxConcurrentSessions: 8,
    currentLoad: at % 4,
    specializations: [],
    availability: "available",
    version: "1",
  });
  return {
    sessionId: "session",
    conversationId: "conversation",
    messages: conversation(messages),
    trigger: { type: "specialist_required", requiredSkills: ["skill3"], currentAgentSkills: [] },
    userMetadata: { userId: "user", language: "en" },
    state: { resolvedEntities: {}, openQuestions: [], contextVariables: {} },
    availableAgents: Array.from({ length: agents }, (_, at) => agent(at)),
  };
}
