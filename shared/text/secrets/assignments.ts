import { type Detector, matchAt, type Secret, skip } from "./detector.ts";
import { type SecretName, secretName } from "./names.ts";
import { readValue, type Setting } from "./read-value.ts";
import { isSecretLiteral } from "./values.ts";

const TELLING_ENDS =
  "[kK]ey|KEY|[tT]oken|TOKEN|ecret|ECRET|ssword|SSWORD|sswd|SSWD|phrase|PHRASE|[pP]wd|_PWD|_PW|[pP]ass|PASS|[aA]uth|AUTH|ential|entials|ENTIALS|_PAT|sig|-Signature|[vV]alue|refresh|access|y[-_](?:base|data)|(?:KEY|TOKEN|SECRET|PASSWORD)_[A-Z\\d]{1,10}";

/** `NAME=value` and `name: value`, as env files, shells, JSON, YAML, TOML, INI and source code spell them. */
export const assignments: Detector = {
  anchors: ":=",
  cue: `(?<=(?:${TELLING_ENDS})\\d?[\\\\"'\\]]{0,8}[ \\t]{0,24}.)(?! ?(?:string(?! =)|await |==|[{(]))`,
  find(text, at) {
    const left = matchAt(NAME_BEFORE, text, at - 1);
    const written = left?.[1];
    if (!left || !written) return undefined;
    const nameStart = at - 1 - written.length - (left[2]?.length ?? 0);

    const escaped = text[nameStart - 1] === "\\" && "nrt".includes(written.charAt(0));
    const name = nameInContext(text, nameStart, escaped ? written.slice(1) : written);
    if (!name) return undefined;
    const separator = matchAt(SEPARATOR, text, at - 1)?.[0];
    if (!separator || matchAt(TERNARY_BEFORE, text, nameStart)) return undefined;
    const start = at - 1 + separator.length;
    const tight = separator === "=" && !left[2];
    if ((tight && name.upper) || separator === ":-") return readShellValue(text, start, name, nameStart);
    const startsLine = escaped || matchAt(LINE_START, text, nameStart);
    if (startsLine && matchAt(BLOCK_SCALAR, text, start)) return readBlock(text, start, name, nameStart);
    const setting: Setting = tight && matchAt(SETTING_BEFORE, text, nameStart) ? "shell" : startsLine ? "line" : "code";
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
const TERNARY_BEFORE = /(?<=\? ["']?)/y;
/** Indentation, after any diff sign, line number, grep's file name, comment sign or registry of an .npmrc. */
const LINE_START = /(?<=(?:^|[\n\r\t→]|\\n|[\w/][:-]\d{1,7}[:-]|^\d{1,7}[:-]|\/:)[ +#>-]{0,60}["']?)/my;
/** A query, a connection string or a flag. */
const SETTING_BEFORE = /(?<=[?&]|\w;|\/:|\s)(?:(?<=\S)|(?=--?[A-Za-z]))/y;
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

const LOOSE_NAME =
  /(?<=([\w.-]{1,60}))([a-zA-Z]{0,4})(>|["'], ?(?=["'])|["']?[\])]? (?:\|\||\?\?|or) (?=["'])|\*{0,2}:\*{0,2} | is:? |[ \t]{1,24})/y;

/** A name and a value with no sign between them: XML, .netrc, SQL, `ENV`, `#define`, a default in code, or a sentence. */
export const looseAssignments: Detector = {
  anchors: "kKwWC",
  cue: `(?:(?<=to.|To.|TO.)(?=en|EN)|(?<=[iI_][ _-]?[kK])(?=ey|EY)|(?<=ss.|SS.)(?=ord|ORD)|(?<=SEC)(?=RET))(?=[a-zA-Z]{2,3}(?:>[^\\s<]|["'], ?["']|["']?[\\])]? (?:\\|\\||\\?\\?|or) ["']|[:*]{3} |(?: is:?)?[ \\t]{1,24}(?:['"\`]\\w|[^\\s\\d]{0,24}\\d))|ord \\S{3,40}(?:\\s*$|\\n))`,
  find(text, at) {
    const match = matchAt(LOOSE_NAME, text, at);
    if (!match) return undefined;
    const [, head = "", tail = "", link = ""] = match;
    const start = at + match[0].length;
    const spoken = matchAt(/(?<=(?:api|API|access|secret) )/y, text, at - head.length);
    const name = secretName(`${spoken ? "api_" : ""}${head}${tail}`);
    if (!name) return undefined;
    if (link === ">") {
      const value = matchAt(/[^<\n]{1,4096}(?=<\/)/y, text, start)?.[0];
      const opens = text[at - head.length - 1] === "<" && text.startsWith(`</${head}`, start + (value?.length ?? 0));
      return value && opens && isSecretLiteral(value, name)
        ? { start, end: start + value.length, kind: name.kind }
        : undefined;
    }
    const declared = matchAt(DECLARATION_BEFORE, text, at - head.length);
    if (declared || /\|\||\?\?/.test(link)) return readValue(text, start, name, "shell");
    const sure = name.kind === "password" && link.startsWith(" is") && matchAt(/\S{0,24}\d/y, text, start) !== null;
    return readValue(text, start, { ...name, sure }, "code");
  },
};

const DECLARATION_BEFORE =
  /(?<=(?:\blogin \S{1,80}\s{1,12}|\bENV |\bsetx |\bsetenv |\bset -[gxU]{1,3} |\bconfig(?:ure)? set |\b(?:USER|ROLE) \S{1,80} (?:[A-Z]{4,10} ){0,4}))/y;
