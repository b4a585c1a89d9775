// What test runners, linters and build tools print. Each pattern meets one trimmed line, without a wrapper's prefix.
import {
  BUILD_FAILED,
  BUILD_SUCCEEDED,
  errorCount,
  RUN_ABORTED,
  TRANSLATED_FAILED,
  testSummary,
} from "./dotnet-languages.ts";
import type { CheckKind } from "./programs.ts";

/** They are tried in this order, so `passed` need not rule a failure out. */
export interface Format {
  /** The programs that print it, which tells whose a line is when several ran together. */
  by?: RegExp;
  /** A summary of a run that failed. */
  failed?: RegExp;
  /** A summary of a run in which no test ran. */
  empty?: RegExp;
  /** A summary whose numbers say how the run went. */
  counts?: RegExp;
  /** A summary of a run that passed. */
  passed?: RegExp;
  /** A last word that all is well, which follows a run of no tests too. */
  clean?: RegExp;
  /** One test or file that failed. */
  oneFailed?: RegExp;
  /** One test that was skipped, for a runner whose summary calls that a pass. */
  oneSkipped?: RegExp;
  /** One test or file that ran and did not fail. */
  onePassed?: RegExp;
}

const NOT_ZERO = String.raw`[1-9]\d*`;
const ANY_NUMBER = String.raw`\d+`;

const TESTS: Record<string, Format> = {
  "Jest, Vitest and Pest": {
    by: /^(?:jest|vitest|vp |pest|artisan|react-scripts|ng test)/,
    failed:
      /^(?:Test Files|Test Suites:|Snapshots:?) .*\b[1-9]\d* failed|^Errors +[1-9]\d* errors?$|^Jest: .*(?:threshold .*not met|does not meet)|^ERROR: Coverage for .* does not meet/,
    empty: /^No test(?:s| files| suite)? found|^Tests +no tests/,
    counts: /^Tests:? +\d+ (?:passed|failed|skipped|todo|total|incomplete|risky|deprecated|warnings?)\b/,
    oneFailed:
      /^FAIL +(?:\S+ +)?(?:\S+\.\w+|")|^● Test suite failed to run|^⎯+ (?:Failed (?:Tests|Suites)|Unhandled Errors)/,
    onePassed: /^PASS +(?:\S+ +)?\S+\.\w+|^[✓✔√] .*(?:\(\d+ tests?\)|\([\d.]+ ?m?s\)$)/,
  },
  "node:test, tape and TAP": {
    failed: /^[#ℹ] (?:fail|cancelled) +[1-9]\d*$|^Bail out!/,
    empty: /^[#ℹ] (?:tests|pass) +0$|^1\.\.0\b/,
    counts: /^# \{ total: \d+/,
    passed: /^[#ℹ] pass +[1-9]\d*$/,
    clean: /^[#ℹ] fail +0$/,
    oneFailed: /^not ok \d+\b(?!.*# (?:TODO|todo))|^✖ failing tests:/,
    oneSkipped: /^ok \d+ .*# (?:skip|todo)/i,
    onePassed: /^ok \d+(?: |$)/,
  },
  "Mocha, AVA, Bun and Playwright": {
    failed:
      /^Exception during run:|^[1-9]\d* (?:uncaught exceptions?|unhandled rejections?|hooks? failed|interrupted|errors? w(?:as|ere) not a part of any test)/,
    empty: /^Error: No test(?:s| files) found|^The following filters did not match any test files|^\d+ tests? skipped$/,
    counts: /^\d+ (?:tests? )?(?:passing|failing|passed|failed|pass|fail)(?: \([^()]{1,20}\))?$/,
    oneFailed: /^\(fail\) |^# Unhandled error between tests/,
    onePassed: /^\(pass\) /,
  },
  Cypress: { failed: /^✖ +\d+ of \d+ failed/, clean: /^✔ +All specs passed!/ },
  Karma: {
    failed: /^TOTAL: \d+ FAILED|Executed \d+ of \d+ (?:\(\d+ FAILED\)|.*\b(?:ERROR|DISCONNECTED))/,
    passed: /^TOTAL: [1-9]\d* SUCCESS|Executed [1-9]\d* of \d+ (?:\(skipped \d+\) )?SUCCESS \([\d.]+ \w+ \/ /,
  },
  Deno: {
    failed: /^FAILED \| \d+ passed|^error: Test failed/,
    empty: /^error: No test modules found/,
    counts: /^ok \| \d+ passed/,
  },
  pytest: {
    by: /^(?:py\.?test|hatch|rye)/,
    failed:
      /^(?:=+ )?(?:\d+ \w+, )*[1-9]\d* errors? in \d[\d.]*s|^FAIL Required test coverage|^ERROR: Coverage failure|^INTERNALERROR>/,
    empty: /^(?:=+ )?(?:no tests (?:ran|collected)|\d+(?:\/\d+)? tests? collected)\b.* in \d/,
    counts:
      /^(?:=+ )?\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|subtests \w+)(?:, \d+ \w+(?: \w+)?)* in \d/,
    oneFailed:
      /^(?:FAILED|ERROR) \S+\.py\b|^\S+\.py::\S+ (?:FAILED|ERROR)\b|^=+ (?:FAILURES|ERRORS) =+$|^(?:\S+\.py )?[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]$/,
    onePassed: /^\S+\.py::\S+ PASSED|^(?:\S+\.py )?[sxX]*\.[.sxX]* +\[ *\d+%\]$/,
  },
  "unittest and Django": {
    failed: /^(?:Ran \d+ tests?: )?FAILED \((?:failures|errors|unexpected successes|skipped|expected failures)=/,
    empty: /^Ran 0 tests|^NO TESTS RAN/,
    counts: /^Ran \d+ tests?: OK/,
    oneFailed: /^(?:FAIL|ERROR): \w+ \([\w.]+\)$/,
  },
  "tox and Nox": {
    failed: /^evaluation failed :\(|^\S+: FAIL code \d|^nox > Session \S+ failed/,
    clean: /^congratulations :\)/,
  },
  Cargo: {
    by: /^(?:cargo|cross|wasm)/,
    failed: /^test result: FAILED/,
    counts: /^test result: ok\. \d/,
    oneFailed: /^test \S.* \.\.\. FAILED$|^error: (?:(?:doc)?test failed|\d+ targets? failed|test run failed)/,
    onePassed: /^test \S.* \.\.\. ok$/,
  },
  nextest: { counts: /^Summary \[.*\] +[\d/]+ tests? run:/, onePassed: /^PASS \[ *[\d.]+s\]/ },
  Go: {
    by: /^(?:go test|gotestsum|ginkgo)/,
    failed:
      /^FAIL(?:$|\s+\S+\s+(?:[\d.]+s|\[(?:build|setup) failed\]))|^\{.*"Action":"(?:build-)?fail"|^FAIL! -- \d+ Passed/,
    empty: /\[no tests? (?:files|to run)\]$|^testing: warning: no tests to run|^no packages to test/,
    counts: /^DONE (?:\d+ runs, )?\d+ tests?\b|^SUCCESS! -- \d+ Passed/,
    passed:
      /^ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?!\s+coverage: 0\.0%)|^\{.*"Output":"ok {2}\\t\S+\\t(?:[\d.]+s|\(cached\))(?! \[no tests)/,
    // Tests that ran no statement may all have been skipped.
    clean: /^ok\s+\S+\s+\S+\s+coverage: 0\.0%/,
    oneFailed: /^--- FAIL: /,
    oneSkipped: /^--- SKIP: |^\{.*"Action":"skip".*"Test":/,
    onePassed: /^--- PASS: |^\{.*"Action":"pass".*"Test":/,
  },
  "RSpec, Minitest, ExUnit, Jasmine, Hspec and Bats": {
    failed: /^Overall status: (?:failed|incomplete)|\d errors? occurred outside of examples$/,
    counts:
      /^(?:\d+ \w+, ){0,3}\d+ (?:tests?|doctests?|propert(?:y|ies)|examples?|specs?|runs?), (?:\d+ assertions?, )?\d+ failures?\b/,
  },
  "Cucumber and Behave": { counts: /^\d+ scenarios? (?:\(\d|passed, )/ },
  "Maven and JUnit": {
    failed: /^FAILURES!!!$|^\[ *[1-9]\d* (?:tests|containers) failed *\]$/,
    empty: /^(?:No tests to run|Tests are skipped)\.|^No tests (?:were )?executed/,
    counts: /^(?:Total t|T)ests run: \d+, +(?:Failures|Passes): \d/,
    passed: /^\[ *[1-9]\d* tests successful *\]$/,
  },
  Gradle: {
    failed: /^\d+ tests? completed, [1-9]\d* failed|^(?:> )?There were failing tests/,
    empty:
      /^> Task \S*:(?:test|\w+Test) (?:UP-TO-DATE|NO-SOURCE|SKIPPED|FROM-CACHE)$|^(\d+) actionable tasks?: \1 up-to-date$/,
    oneFailed: /^> Task \S+ FAILED$|^\S+ > .* FAILED$/,
    onePassed:
      /^> Task \S*:(?!compile|process|assemble|generate|package|clean|link|merge|bundle|javaPre|pre[A-Z])(?:test|\w+Test)$|^\S+ > .* PASSED$/,
  },
  sbt: {
    failed: /^\*\*\* \d+ (?:TESTS? FAILED|SUITES? ABORTED)/,
    counts: /^Tests: succeeded \d+, failed \d|^(?:Passed|Failed|Error): Total \d+, Failed \d/,
  },
  Clojure: { counts: /^Ran \d+ tests?: \d+ failures, \d+ errors/ },
  ".NET": {
    by: /^(?:dotnet)/,
    failed:
      /^Failed! +- Failed:|^(?:The active t|T)est [Rr]un (?:Failed|Aborted|was aborted)|^Test run summary: Failed!/,
    empty: /^No test (?:is available|matches the given testcase filter)|^Test run summary: Zero tests ran/,
    counts: /^(?:Passed|Skipped)! +- Failed:|^Test summary: total: \d/,
    passed: /^Test run summary: Passed!/,
    clean: /^Test Run Successful/,
    oneFailed: /^Failed \S.* \[(?:< )?\d+ m?s\]$/,
    onePassed: /^Passed \S.* \[(?:< )?\d+ m?s\]$/,
  },
  ".NET in other languages": {
    by: /^dotnet/,
    failed: new RegExp(`${testSummary(NOT_ZERO, ANY_NUMBER).source}|^${RUN_ABORTED}`),
    empty: testSummary("0", "0"),
    passed: testSummary("0", NOT_ZERO),
    oneFailed: new RegExp(String.raw`^(?:${TRANSLATED_FAILED}) \S.* \[(?:< )?\d+ m?s\]$`),
  },
  Pester: { counts: /^Tests Passed: \d+, Failed: \d/ },
  Swift: {
    failed: /^\*\* TEST (?:EXECUTE )?FAILED|^\S* ?Test run with \d+ tests? .*failed after/,
    empty: /^\S* ?Test run with 0 tests/,
    counts: /^Executed \d+ tests?, with /,
    passed: /^\S* ?Test run with \d+ tests? .*passed after/,
    clean: /^\*\* TEST (?:EXECUTE )?SUCCEEDED/,
    onePassed: /^Test [Cc]ase '.*' passed/,
  },
  PHPUnit: { failed: /^(?:FAILURES|ERRORS)!$/, counts: /^Tests: \d+, Assertions: \d|^OK \(\d+ tests?(?:, |\))/ },
  Dart: {
    failed: /^[\d:]+ \+\d+.*Some tests failed/,
    empty: /^[\d:]+ \+0.*All tests (?:skipped|passed)|^No tests (?:ran|match)/,
    passed: /^[\d:]+ \+[1-9]\d*.*All (?:other )?tests passed/,
  },
  CTest: {
    failed: /^\d+% tests passed, [1-9]\d* tests? failed|^The following tests FAILED:|^Errors while running CTest/,
    empty: /^No tests were found|^No test configuration file found|^Total Tests: \d+$/,
    passed: /^100% tests passed/,
    oneFailed: /^\d+\/\d+ Test +#\d+: .*\*\*\*(?:Failed|Exception|Timeout)/,
    oneSkipped: /^\d+ - .* \((?:Skipped|Disabled)\)$|^\d+\/\d+ Test +#\d+: .*\*\*\*(?:Skipped|Not Run \(Disabled)/,
    onePassed: /^\d+\/\d+ Test +#\d+: .* Passed /,
  },
  GoogleTest: {
    failed: /^\[ {2}FAILED {2}\] \d+ tests?, |^\d+ FAILED TESTS?$/,
    empty: /^\[ {2}PASSED {2}\] 0 tests/,
    passed: /^\[ {2}PASSED {2}\] \d+ test/,
    oneFailed: /^\[ {2}FAILED {2}\] /,
    onePassed: /^\[ {7}OK \] /,
  },
  "Catch2, doctest, Boost and Unity": {
    failed: /^\*\*\* \d+ failures? (?:is|are) detected/,
    counts: /^test cases: +\d+ \||^\d+ Tests \d+ Failures \d+ Ignored/,
    passed: /^All tests passed \(\d+ assertions? in [1-9]|^\*\*\* No errors detected/,
  },
  "Meson and Automake": {
    failed: /^(?:Fail|Unexpected Pass|Timeout): +[1-9]\d*$|^# (?:FAIL|XPASS|ERROR): +[1-9]/,
    empty: /^No tests defined\./,
    passed: /^(?:Ok|# PASS): +[1-9]\d*$/,
  },
  Bazel: {
    failed: /^Executed \d+ out of \d+ tests?: .*\bfails?\b/,
    passed: /^Executed \d+ out of \d+ tests?: [1-9]\d* tests? pass/,
  },
  Zig: { counts: /^\d+ passed; \d+ skipped; \d+ failed\./, passed: /^All [1-9]\d* tests passed(?:\.| \([\d.]+s\))$/ },
  Tasty: {
    failed: /^[1-9]\d* out of \d+ tests failed/,
    oneFailed: /^Test suite \S+: FAIL$/,
    onePassed: /^Test suite \S+: PASS$/,
  },
  prove: { failed: /^Result: FAIL$/, empty: /^Result: NOTESTS$/, passed: /^Result: PASS$/ },
  Busted: { counts: /^\d+ success(?:es)? \/ \d+ failures? \// },
  testthat: { counts: /^\[ FAIL \d+ \| WARN \d+ \| SKIP \d+ \| PASS \d+ \]/ },
  Julia: {
    failed: /^ERROR: (?:LoadError: )?(?:Some tests did not pass|Package \w+ errored during testing)/,
    passed: /^Testing \w+ tests passed$/,
  },
  "Foundry and Terraform": { counts: /^Suite result: (?:ok|FAILED)\. \d|^(?:Success|Failure)! \d+ passed, \d+ failed/ },
  "make and npm": {
    empty:
      /^g?make(?:\[\d+\])?: (?:Nothing to be done for|\S+ is up to date)|^Error: no test specified|^npm (?:error|ERR!) Missing script: "?test/,
  },
};

const LINTERS: Record<string, Format> = {
  "ESLint and Stylelint": {
    by: /^(?:eslint|stylelint|next|ng |xo)/,
    failed: /^✖ \d+ problems? \([1-9]\d* errors?|^ESLint found too many warnings/,
    passed: /^✖ \d+ problems? \(0 errors|^✔ No ESLint warnings or errors/,
  },
  "Biome, Oxlint and Ruff": {
    by: /^(?:biome|oxlint|ruff check)/,
    failed:
      /^Found (?:\d+ warnings? and )?[1-9]\d* errors?(?:\.| \(\d+ fixed, [1-9]\d* remaining\)\.)$|^× Some (?:errors|warnings) were emitted/,
    passed:
      /^All checks passed!|^Checked \d+ files? in |^Found \d+ warnings? and 0 errors|^Found \d+ errors? \(\d+ fixed, 0 remaining/,
  },
  "Prettier and Black": {
    by: /^(?:prettier|black|ruff --check)/,
    failed: /^Code style issues found|^\d+ files? would be reformatted/,
    passed: /^All matched files use Prettier|^\d+ files? (?:already formatted|would be left unchanged\.)$/,
  },
  "golangci-lint and Dart": {
    by: /^(?:golangci|dart|flutter)/,
    failed: /^[1-9]\d* issues:$/,
    passed: /^0 issues\.$|^No issues found/,
  },
  rustfmt: { by: /^cargo --check/, oneFailed: /^Diff in \S+\.rs/ },
  // The findings that neither the compiler nor `go test` reports.
  "go vet": {
    by: /^(?:go vet|golangci)/,
    oneFailed:
      /^vet: |^\S+\.go:\d+:\d+: (?:.*(?:passes lock by value|copies lock|literal uses unkeyed fields)|possible misuse of|unreachable code|struct field tag|self-assignment of|the cancel\w* function)/,
  },
  RuboCop: {
    failed: /^\d+ files? inspected, [1-9]\d* offenses? detected$/,
    passed: /^\d+ files? inspected, no offenses/,
  },
  Credo: { failed: /^\d+ mods\/funs, found \d/, passed: /^\d+ mods\/funs, found no issues/ },
  Luacheck: {
    failed: /^Total: (?!0 warnings \/ 0 )\d+ warnings? \/ \d+ errors? in /,
    passed: /^Total: 0 warnings \/ 0 errors in /,
  },
};

const TYPE_CHECKERS: Record<string, Format> = {
  "tsc and mypy": { failed: /^Found [1-9]\d* errors? in /, passed: /^Success: no issues found/ },
  Pyright: {
    failed: /^[1-9]\d* errors?, \d+ warnings?, \d+ (?:information|note)/,
    passed: /^0 errors, \d+ warnings?, /,
  },
  Svelte: { failed: /^svelte-check found [1-9]\d* errors?/, passed: /^svelte-check found 0 errors/ },
  PHPStan: { failed: /^\[ERROR\] Found [1-9]\d* errors?/, passed: /^\[OK\] No errors/ },
  Dialyzer: { passed: /^done \(passed successfully/ },
};

const BUILDERS: Record<string, Format> = {
  "Maven and Gradle": { failed: /^BUILD (?:FAILED|FAILURE)/, passed: /^BUILD SUCCESS/ },
  ".NET": {
    failed: new RegExp(`^Build FAILED|^Build failed with \\d+ error|^${BUILD_FAILED}[.。]$|^${errorCount(NOT_ZERO)}$`),
    passed: new RegExp(`^Build succeeded|^${BUILD_SUCCEEDED}[.。]$|^${errorCount("0")}$`),
  },
  Swift: { failed: /^\*\* BUILD FAILED/, passed: /^\*\* BUILD SUCCEEDED|^Build complete!/ },
  Cargo: { failed: /^error: could not compile/, passed: /^Finished .* target\(s\) in / },
  "Vite, Next and webpack": {
    failed: /^error during build:|^Failed to compile|^[✗x] Build failed|^webpack .*compiled with \d+ errors?/,
    passed: /^✓ built in |^build complete in |^webpack .*compiled successfully/,
  },
  "CMake and Ninja": { failed: /^ninja: build stopped/, passed: /^\[100%\] Built target/ },
  "Python and Mix": { failed: /^== Compilation error in file/, passed: /^Successfully built |^Generated \w+ app$/ },
};

export const FORMATS: Record<CheckKind, Record<string, Format>> = {
  test: TESTS,
  lint: LINTERS,
  types: TYPE_CHECKERS,
  build: BUILDERS,
};

/** The word of whatever started a check, that something which it started has failed. */
export const STARTER_FAILED = [
  /^npm (?:error|ERR!) (?:Lifecycle script|code (?:\d|ELIFECYCLE)|command failed|Test failed)/,
  /^\W*(?:ELIFECYCLE|ERR_PNPM_RECURSIVE)|^(?:error |ERROR:? +)?Command failed with exit code [1-9]/,
  /^error: script ".*" exited with code|^ERROR: ".*" exited with [1-9]|^lerna ERR! /,
  /^g?make(?:\[\d+\])?: (?:\*\*\* (?!No )|\[.*\] Error \d+ \(ignored\))/,
  /^error: Recipe .* failed|^task: Failed to run task|^(?:mise )?ERROR +(?:task|run) failed|^rake aborted!/,
  /^\W*NX +R\w+ targets? .* failed|^Script .* returned with error code [1-9]/,
];
/** How concurrently and Docker Compose report each command. A signal's code is that of a helper which was stopped. */
export const PART_FAILED = /^(?:(?!Command |Process )\S.* e|E)xited with code (?!0|13[07]|143)\d+$/;
/** A compiler's error, or a crash. */
export const BROKEN = /\berror (?:TS|CS)\d+:|^error\[E\d+\]|^panic: |Segmentation fault|^FATAL ERROR: .*heap/;
/** A compiler's or a linter's finding. A passing test may print one too. */
export const DIAGNOSTIC =
  /^\S+:\d+(?::\d+)?:? (?:- )?(?:fatal )?error\b|^\d+:\d+ +error |^(?:vet: )?\S+\.go:\d+:\d+: |^\S+\.py:\d+:\d+: [EF]\d+ /;
