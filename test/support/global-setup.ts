import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export default function setup() {
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
  if (!existsSync("test/hosts/node_modules/node/bin/node")) {
    execFileSync("npm", ["ci"], { cwd: "test/hosts", stdio: "inherit" });
  }
  const root = realpathSync(mkdtempSync(join(tmpdir(), "handoff-test-")));
  process.env.HANDOFF_TEST_ROOT = root;
  return () => rmSync(root, { recursive: true, force: true, maxRetries: 3 });
}
