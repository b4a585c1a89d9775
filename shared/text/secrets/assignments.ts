import { type Detector, matchAt, type Secret, skip } from "./detector.ts";
import { readHeader } from "./headers.ts";
import { type SecretName, secretName } from "./names.ts";
import { readPuttyKey } from "./private-keys.ts";
import { readValue, type Setting } from "./read-value.ts";
import { isSecretLiteral } from "./values.ts";

/** How the names that `secretName` and `readHeader` know can end. */
const TELLING_ENDS = [
  '[\\w.?&"-]key|Key|KEY|y[-_](?:base|data)|_prod|_staging|(?:KEY|TOKEN|SECRET|PASSWORD)(?:S|_[A-Z\\d]{1,10})',
  "[tT]oken|TOKEN|_PAT|ecret|ECRET|ential|entials|ENTIALS|[aA]uth|AUTH|sig|-Signature",
  "ssword|SSWORD|sswd|SSWD|phrase|PHRASE|[pP]wd|_PWD|_PW|[pP]ass|PASS",
  'orization|ORIZATION|ookie|OOKIE|e-Lines|[ "][vV]alue|"refresh|"access',
].join("|");
/** The last two characters of those, tested first because classes are cheaper than words. */
const GATE = "[a-z_A-Z\\d][adeghlnstyA-Z\\d]";
const GAP = "[\\\\\"'\\] \\t]*";

/** `NAME=value` and `name: value`, as env files, shells, JSON, YAML, TOML, INI and source code spell them. */
export const assignments: Detector = {
  anchors: ":=",
  cue: `(?<=(?:${TELLING_ENDS})\\d?(?<=${GATE})${GAP}.)(?! ?(?:string(?! =)|await |==|[{(]))`,
  find(text, at) {
    const left = matchAt(NAME_BEFORE, text, at - 1);
    const written = left?.[1];
    if (!left || !written) return undefined;
    if (written === "Private-Lines") return readPuttyKey(text, at);
    if (/(?:authorization|cookie)$/i.test(written)) return readHeader(text, at);
    const nameStart = at - 1 - written.length - (left[2]?.length ?? 0);

    const escaped = text[nameStart - 1] === "\\" && "nrt".includes(written.charAt(0));
    const name = nameInContext(text, nameStart, escaped ? written.slice(1) : written);
    if (!name) return undefined;
    const separator = matchAt(SEPARATOR, text, at - 1)?.[0];
    if (!separator || matchAt(NO_ASSIGNMENT_BEFORE, text, nameStart)) return undefined;
    const start = at - 1 + separator.length;
    const tight = separator === "=" && !left[2];
    if ((tight && name.upper && !written.includes(".")) || separator === ":-")
      return readShellValue(text, start, name, nameStart);
    const startsLine = (escaped || matchAt(LINE_START, text, nameStart)) && !MEMBER.test(written);
    if (startsLine && matchAt(BLOCK_SCALAR, text, start)) return readBlock(text, start, name, nameStart);
    const setting: Setting =
      tight && !MEMBER.test(written) && matchAt(SETTING_BEFORE, text, nameStart)
        ? "shell"
        : startsLine
          ? "line"
          : "code";
    return readValue(text, start, name, setting);
  },
};

const NAME_BEFORE = /(?<=([\w.-]{1,80})([\\"'\]]{0,8}[ \t]{0,24}))/y;
/** Kubernetes, ECS and HAR files put the name in a field of its own. */
const LABEL_BEFORE =
  /(?<=(?:[nN]ame|[kK]ey)[\\"']{0,4}[:=] ?[\\"']{0,4}([\w.-]{1,80})[\\"',]{0,5}(?:[\s+\d→-]|\\[nr]){1,60}[\\"']{0,4})/y;
/** A type may stand between the name and `=`. `==` and `::` assign nothing. */
const SEPARATOR =
  /(?::-(?=[^\s}]{1,200}\})|: ?&?(?:'static )?[\w.[\]]{1,30}(?: \| \w{1,12})? = |:= ?|=> ?(?=["'])|=(?![=>~])(?:(?<= =)[ \t]{1,24}| (?=["']))?|:(?!:)[ \t]{0,24})/y;
/** A branch of `? :`, or a part of an ARN. */
const NO_ASSIGNMENT_BEFORE = /(?<=\? ["']?|arn:[^\s"]{1,80}:)/y;
/** Indentation, after any diff sign, line number, grep's file name, comment sign or registry of an .npmrc. */
const LINE_START = /(?<=(?:^|[\n\r\t→]|\\n|[\w/][:-]\d{1,7}[:-]|^\d{1,7}[:-]|\/:)[ +#>-]{0,60}["']?)/my;
/** A query, a connection string or a flag. */
const SETTING_BEFORE = /(?<=[?&]|\w;|\/:|\s)(?:(?<=\S)|(?=--?[A-Za-z]))/y;
const MEMBER = /^(?:self|this|exports)\./;
const BLOCK_SCALAR = /[|>][+-]?\r?\n/y;
const VARIABLE_LINE = /[A-Za-z_]\w{0,80}=/y;
/** A query, or an entry in the auth.json of Pi or OpenCode. */
const CREDENTIAL_BEFORE = /(?<=[?&]|"(?:api_key|api|oauth)\\?",[^{}]{0,200})/y;

/** Some fields are too plain to tell by their own name. */
function nameInContext(text: string, at: number, written: string): SecretName | undefined {
  if (written === "value" || written === "Value") return secretName(matchAt(LABEL_BEFORE, text, at)?.[1] ?? "");
  if (written !== "key" && written !== "refresh" && written !== "access") return secretName(written);
  const known = matchAt(CREDENTIAL_BEFORE, text, at);
  return known
    ? { kind: written === "key" ? "api-key" : "token", sure: false, upper: false, words: [written] }
    : undefined;
}

/** In a listing of variables a value runs to the end of its line. Elsewhere a command may follow it. */
function readShellValue(text: string, start: number, name: SecretName, nameStart: number): Secret | undefined {
  const secret = readValue(text, start, name, "shell");
  if (!secret || secret.start !== start) return secret;
  if (text[start - 1] === "-") return { ...secret, end: skip(/[^\s}]*/y, text, start) };
  if (nameStart > 0 && text[nameStart - 1] !== "\n") return secret;
  const end = skip(/(?: \w[^\s=/]{0,40}){1,12}(?=[\r\n]|$)/y, text, secret.end);
  const listed =
    matchAt(VARIABLE_LINE, text, skip(/\r?\n/y, text, end)) ||
    matchAt(/(?<=^\w{1,80}=.{0,200}\r?\n)/my, text, nameStart);
  return listed ? { ...secret, end } : secret;
}

/** A YAML block: the lines that are indented further than the name. */
function readBlock(text: string, at: number, name: SecretName, nameStart: number): Secret | undefined {
  const depth = matchAt(/(?<=( {0,60}))/y, text, nameStart)?.[1]?.length ?? 0;
  const first = skip(BLOCK_SCALAR, text, at);
  const indentOf = (line: number): number => skip(/[ +-]? {0,120}/y, text, line) - line;
  const start = first + indentOf(first);
  if (start - first <= depth || text.startsWith("----", start)) return undefined;
  if (!isSecretLiteral(matchAt(/.{0,256}/y, text, start)?.[0] ?? "", name)) return undefined;
  let end = skip(/.*/y, text, start);
  for (
    let line = skip(/\r?\n/y, text, end);
    line > end && indentOf(line) >= start - first;
    line = skip(/\r?\n/y, text, end)
  ) {
    end = skip(/.*/y, text, line);
  }
  return { start, end, kind: name.kind };
}
