// Runs whose exit code is hidden, and whose output is filtered, translated or mixed with that of others.
import { expect, test } from "vitest";
import { bash, edit } from "../../support/pi-session.ts";
import { scratch } from "../../support/scratch.ts";
import { factsOf, outcomesOf } from "../../support/work-facts.ts";

const outcomes = async (command, output, code) => outcomesOf(await factsOf([bash(command, output, code)]));
const outcome = async (...run) => (await outcomes(...run)).at(-1)?.split(": ").at(-1);
/** The `true` hides how the chain ended. */
const inChain = (chain, output) => outcomes(`${chain}; true`, output);

const PORTUGUESE = "Aprovado!  – Com falha:     0, Aprovado:  12, Ignorado:     0, Total:  12, Duração: 1 s - A.dll";
const CHINESE = "已通过! - 失败:     0，通过:     8，已跳过:     0，总计:     8，持续时间: 9 ms - A.dll";

test.each([
  ["dotnet test A.Tests/ | grep -E 'Aprovado!|Com falha|Anulada'", PORTUGUESE, "passed"],
  ["dotnet test All.sln | grep -E '已通过|失败|中止'", `${CHINESE}\n${CHINESE}`, "passed"],
  ["dotnet test All.sln | grep 'Aprovado!'", PORTUGUESE, "hidden"],
  ["dotnet test All.sln | grep -v 'Com falha!'", PORTUGUESE, "hidden"],
  ["dotnet test All.sln | grep -E 'Aprovado!|Com falha' | tail -1", PORTUGUESE, "partial"],
  ["dotnet test | grep -A9 falha | head -2", "  Com falha A.Tests.Adds(n: 1) [< 1 ms]\n  Mensagem de erro:", "failed"],
  ["go test ./... | grep -E '^ok|FAIL'", "ok  \tex/a\t0.1s", "passed"],
  ["go test ./... | grep -E '^ok|fail'", "ok  \tex/a\t0.1s", "hidden"],
  ["go test ./... 2>&1 | grep -v '^ok'", "?   \tex/errors\t[no test files]", "no-count"],
  ["go test ./... 2>&1 | grep -v '^ok\\|no test files' | cat", "(no output)", "no-count"],
  ["go test ./... 2>&1 | grep -v '^ok'", "?   \tex/b\t[no test files]\nFAIL\tex/a\t0.1s", "failed"],
  ["go test -C x ./... 2>&1 | grep -v '^ok'", "usage: go test [packages]", "hidden"],
  ["go test ./... 2>&1 | grep -v ex/a", "?   \tex/b\t[no test files]", "hidden"],
  ["go test ./... 2>/dev/null | grep -v '^ok' | cat", "(no output)", "hidden"],
])("%s that prints %j is %s", async (command, output, expected) => {
  expect(await outcome(command, output)).toBe(expected);
});

test("a pass that is not proved is still quoted", async () => {
  const { checks } = await factsOf([bash("go test ./... | grep ok", "ok ex/a 0.1s")]);
  expect(checks).toMatchObject([{ outcome: "unknown", reason: "hidden", summary: "ok ex/a 0.1s" }]);
});

test("output that only a later link can have printed proves the links before it", async () => {
  expect(await inChain("tsc && npx prettier --check a.md", "All matched files use Prettier code style!")).toEqual([
    "tsc: passed",
    "npx prettier --check a.md: passed",
  ]);
  expect(await inChain("cargo clippy -q && git status --short", " M src/a.rs")).toEqual(["cargo clippy -q: passed"]);
  expect(await inChain("go build ./... && go vet ./... && go test ./...", "a.go:2:3: unreachable code")).toEqual([
    "go build ./...: passed",
    "go vet ./...: failed",
  ]);
  expect(await inChain("cargo fmt --check && cargo test", "Diff in /app/src/a.rs:3:")).toEqual([
    "cargo fmt --check: failed",
  ]);
});

test.each([
  ["npm run lint && git status --short", " M src/a.ts"],
  ["npm run lint && prettier --check .", "All matched files use Prettier code style!"],
  ["git status --short; eslint . && git status --short", " M src/a.ts"],
  ["cat old.log; eslint . && prettier --check .", "All matched files use Prettier code style!"],
  ["mise run lint && mise run build", "[build] $ cargo build\n[lint] $ cargo clippy\nthree findings"],
])("in %s, an earlier command may have printed %j", async (chain, output) => {
  expect((await inChain(chain, output)).map((line) => line.split(": ").at(-1))).toEqual(["hidden"]);
});

test("mise's banners show which of its tasks ran, and its prefixes whose a failure is", async () => {
  const chain = "mise run test:sh && mise run test:rs";
  const shell = "[test:sh] $ bats\n1..1\nok 1 starts\nFinished in 1.0s\n";
  expect(await inChain(chain, `${shell}[test:rs] $ cargo test\ntest result: ok. 3 passed; 0 failed`)).toEqual([
    "mise run test:sh: passed",
    "mise run test:rs: passed",
  ]);
  expect(await inChain(chain, "[test:sh] $ bats\nnot ok 1 starts\n[test:sh] ERROR task failed")).toEqual([
    "mise run test:sh: failed",
  ]);
});

test("a runner's summary in the output of a commit is a run of its hook, which clears no typed run", async () => {
  const [passing, committed] = [" 30 pass\n 0 fail\n", "[main 1f343cb] Add a"];
  const { checks } = await factsOf([
    bash("bun test", " 40 pass\n 1 fail", 1),
    bash("git add a && git commit -m 'Add a'", passing + committed),
  ]);
  expect(checks).toMatchObject([
    { command: "bun test", outcome: "failed" },
    { command: "git commit", inside: "commit hook", outcome: "passed", summary: "30 pass" },
  ]);
  expect(await outcomes("git commit -m a", " 29 pass\n 1 fail", 1)).toEqual(["git commit: failed"]);
  expect(await outcomes("git commit -m a", ` 29 pass\n 1 fail\n${committed}`)).toEqual([]);
  expect(await outcomes("cat old.log && git commit -m a", passing + committed)).toEqual([]);
});

test.each([
  ["cargo check", "info: syncing channel updates\nerror: could not create temp file /h/.rustup/tmp/a: not permitted"],
  ["cargo clippy", "error: 'cargo-clippy' is not installed for the toolchain 'stable'"],
  ["go test ./...", "go: download go1.99 for linux/amd64: toolchain not available"],
  ["./gradlew test", "ERROR: JAVA_HOME is not set and no 'java' command could be found in your PATH."],
  ["pytest", "pyenv: version `3.9' is not installed (set by /app/.python-version)"],
])("%s whose toolchain did not start is an error, and no failed check", async (command, output) => {
  const { checks, errors } = await factsOf([bash(command, output, 1)]);
  expect([checks, errors.map((error) => error.command)]).toEqual([[], [command]]);
});

test.each([
  ["cs", "Počet chyb: 0", "Počet chyb: 2", "Sestavení SE NEZDAŘILO."],
  ["de", "0 Fehler", "2 Fehler", "Fehler beim Buildvorgang."],
  ["it", "Errori: 0", "Errori: 10", "Compilazione NON RIUSCITA."],
  ["ko", "오류 0개", "오류 2개", "빌드하지 못했습니다."],
  ["pl", "Liczba błędów: 0", "Liczba błędów: 2", "Kompilacja NIE POWIODŁA SIĘ."],
  ["pt", "0 Erro(s)", "4 Erro(s)", "FALHA da compilação."],
  ["ru", "Ошибок: 0", "Ошибок: 2", "Ошибка сборки."],
  ["tr", "0 Hata", "2 Hata", "Oluşturma BAŞARISIZ OLDU."],
  ["zh", "0 個錯誤", "2 個錯誤", "建置失敗。"],
])("in %s, a .NET build's count of errors decides, unless it says that it failed", async (_, none, some, failed) => {
  const command = "dotnet build 2>&1 | tail -20";
  expect(await outcome("dotnet build | grep -E 'Erro|FAIL'", `    ${none}`)).toBe("hidden");
  expect(await outcome(command, `    ${none}`)).toBe("passed");
  expect(await outcome(command, `    ${some}`)).toBe("failed");
  expect(await outcome("dotnet build | tail", `${failed}\n    ${none}`)).toBe("failed");
});

test.each([
  ["Bestanden!   : Fehler: F, erfolgreich: P, übersprungen: 1, gesamt: 9, Dauer: 2 s", "Testlauf abgebrochen."],
  ["Superato! - Non superati: F. Superati: P. Ignorati: 1. Totale: 9. Durata: 2 s", "Esecuzione dei test interrotta."],
  ["Пройден!   : не пройдено F, пройдено P, пропущено 1, всего 9, длительность 2 s.", "Тестовый запуск прерван."],
  ["Powodzenie! — niepowodzenie: F, powodzenie: P, pominięto: 1, łącznie: 9", "Przebieg testu został przerwany."],
  ["Passed!  - Failed: F, Passed: P, Skipped: 1, Total: 9, Duration: 2 s", "Test Run Aborted."],
])("%s is read by its numbers, and is no pass before %s", async (summary, aborted) => {
  const line = (failed, passed) => summary.replace(/ F\b/, ` ${failed}`).replace(/ P(?=[,.])/, ` ${passed}`);
  const command = "dotnet test A.Tests | tail";
  expect(await outcome(command, line(0, 8))).toBe("passed");
  expect(await outcome(command, line(10, 8))).toBe("failed");
  expect(await outcome(command, line(0, 0))).toBe("no-tests");
  expect(await outcome(command, `${line(0, 8)}\n${aborted}`)).toBe("failed");
});

test("a compiler's error that a .NET build or test printed leaves the tests unknown, with no pass quoted", async () => {
  const output = `B.Tests/B.cs(1,1): error CS8300: Marcador de conflito\n${PORTUGUESE}`;
  const { checks } = await factsOf([bash("dotnet build A.csproj | tail -2 && dotnet test All.sln | tail", output)]);
  expect(checks.at(-1)).toMatchObject({ kind: "test", reason: "hidden" });
  expect(checks.at(-1).summary).toBeUndefined();
});

test("a program that the shell did not find is no failed check, in any language", async () => {
  const { checks, errors } = await factsOf([bash("pytest", "bash: pytest: comando não encontrado", 127)]);
  expect([checks, errors.map(({ command }) => command)]).toEqual([[], ["pytest"]]);
});

test("a failed build of Cargo is that of the run whose place it has", async () => {
  const failed = "    Checking a v1.0.0\nerror: could not compile `a` (lib)\nerror: could not compile `a` (test)\n";
  const built = "    Finished `dev` profile target(s) in 1s\n";
  const passed = `${built}test result: ok. 3 passed; 0 failed`;
  const both = async (output) =>
    (await outcomes("cargo clippy 2>&1 | tail; cargo test 2>&1 | tail", output)).map((line) => line.split(": ")[1]);
  expect(await both(failed + passed)).toEqual(["failed", "passed"]);
  expect(await both(built + failed)).toEqual(["passed", "failed"]);
  const unrecorded = { role: "bashExecution", command: "cargo fmt && cargo clippy && cargo test", output: failed };
  expect(outcomesOf(await factsOf([unrecorded]))).toEqual(["cargo clippy: failed"]);
});

test("Go's ok is no pass when nothing was covered, or when the same tests were just seen to skip", async () => {
  const ok = "ok  \tex/a\t0.1s";
  const skipped = bash("go test -v ./...", `=== RUN   TestA\n--- SKIP: TestA (0.00s)\nPASS\n${ok}`);
  const last = async (...items) => (await factsOf([...items, bash("go test ./...", ok)])).checks.at(-1);
  expect(await outcome("go test -cover ./...", `${ok}\tcoverage: 0.0% of statements`)).toBe("no-count");
  expect(await outcome("go test -cover ./...", `${ok}\tcoverage: 10.0% of statements`)).toBe("passed");
  expect(await last(skipped)).toMatchObject({ reason: "no-count" });
  expect(await last(skipped, edit("a_test.go"))).toMatchObject({ outcome: "passed" });
});

test("the tail of a script is no pass once the script is known to go on after a failure", async () => {
  const [passed, failed] = ["Tests: 5 passed, 5 total\nTime: 1 s", "Tests: 1 failed, 4 passed, 5 total"];
  const cut = bash("npm test | tail -2", passed);
  const last = async (items, options) =>
    outcomesOf(await factsOf([...items, cut], options))
      .at(-1)
      .split(": ")[1];
  expect(await last([bash("npm test", `> a@1.0.0 test\n> jest a; jest b\n${passed}`)])).toBe("partial");
  expect(await last([bash("npm test", `${failed}\n${passed}`)])).toBe("partial");
  expect(await last([bash("npm test", `> a@1.0.0 test\n> jest a && jest b\n${failed}`, 1)])).toBe("passed");
  for (const [script, expected] of [
    ["jest a || true; jest b", "partial"],
    ["jest", "passed"],
  ]) {
    const workspace = scratch({ "package.json": JSON.stringify({ scripts: { test: script } }) });
    expect(await last([], { cwd: workspace, workspace })).toBe(expected);
  }
});

test.each([
  ["dotnet test A.Tests | grep -E 'Aprovado!|Com falha'", PORTUGUESE, "partial"],
  ["dotnet test A.Tests | grep -E 'Aprovado!|Com falha|Anulada'", PORTUGUESE, "passed"],
  ["dotnet build | grep -E 'error|Error'", "    0 Error(s)", "hidden"],
  ["dotnet build | grep -E 'Error|failed'", "    0 Error(s)", "hidden"],
  ["dotnet build | grep -iE 'error|failed'", "    0 Error(s)", "passed"],
  ["dotnet build | grep -E 'Error|succeeded'", "Build succeeded.\n    0 Error(s)", "passed"],
  ["dotnet build | tail -3", "    0 Error(s)\n\nTime Elapsed 00:00:01.00", "hidden"],
  ["./run_tests.sh 2>&1 | tail -2", "..\n=== 2 passed in 0.1s ===", "partial"],
  ["./run_tests.sh 2>&1 | tail -20", "..\n=== 2 passed in 0.1s ===", "passed"],
  ["mix test 2>&1 | tail -4", "==> web\n...\nFinished in 0.1 seconds\n3 tests, 0 failures", "partial"],
  ["cargo test --no-fail-fast 2>/dev/null | tail -1", "test result: ok. 2 passed; 0 failed", "partial"],
  ["cargo test --no-fail-fast 2>&1 | tail -1", "test result: ok. 2 passed; 0 failed", "passed"],
])("%s passes only if a failure would have come through: %j is %s", async (command, output, expected) => {
  expect(await outcome(command, output)).toBe(expected);
});
