import type { Call, RealAgent } from "../support/real-agent.ts";

const ALLOW_ALL = "--dangerously-bypass-approvals-and-sandbox";

export default {
  name: "codex",
  required: true,
  packages: [{ from: "npm", name: "@openai/codex", version: "0.177.4" }],
  files: ({ url, cwd }) => ({
    ".codex/config.toml": `model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
# It would wait only a second for a server, and a scripted model calls a tool at once.
mcp_optional_startup_grace_ms = 0
# Its sandbox would leave an empty .git in the real /tmp, and leave the scratch home open.
sandbox_workspace_write.exclude_slash_tmp = true

[features]
plugins = false
apps = false
daemon_auto_start = false
daemon_updates = false

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 1

[projects."${cwd}"]
trust_level = "trusted"
`,
  }),
  env: ({ key }) => ({ MOCK_API_KEY: key }),
  headless: (prompt) => ["codex", "exec", ALLOW_ALL, prompt],
  resume: (prompt) => ["codex", "exec", ALLOW_ALL, "resume", "--last", prompt],
  interactive: { command: ["codex"], ready: "for shortcuts" },
  tools: {
    write: (path, content) =>
      script("apply_patch", `*** Begin Patch\n*** Add File: ${path}\n${added(content)}\n*** End Patch`),
    read: (path) => script("exec_command", { cmd: `cat '${path}'`, yield_time_ms: 30_000 }),
    run: (cmd) => script("exec_command", { cmd, yield_time_ms: 30_000 }),
    mcp: (tool, input) => script(`mcp__handoff__${tool}`, input),
  },
  fullContextTokens: 900_000,
  sideRequest: /"type":"json_schema"|CONTEXT CHECKPOINT COMPACTION/,
} satisfies RealAgent;

/** Its one tool runs JavaScript, which calls the others. */
function script(tool: string, input: object | string): Call {
  return ["exec", `text(await tools.${tool}(${JSON.stringify(input)}))`];
}

function added(content: string): string {
  return content.replace(/\n$/, "").replace(/^/gm, "+");
}
