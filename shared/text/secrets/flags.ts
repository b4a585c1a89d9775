import { type Detector, matchAt } from "./detector.ts";
import { type SecretName, secretName } from "./names.ts";
import { readValue } from "./read-value.ts";

const LONG_FLAG = /(?<=--)([a-z][a-z\d_-]{1,40})(?: |\\?", ?(?=\\?")|', ?(?='))(?!-)/y;
/** Short flags mean a password only to some programs. */
const SHORT_FLAG =
  /(?<=\b(?:mysql\w{0,5}|mariadb)\b[^\n|;&]{0,200} -)p(?=\S)|(?<=\b(?:sshpass|(?:docker|podman|az|oc|registry) login|mongo\w{0,7})\b(?: [^\n|;&]{0,200})? -)p ?|(?<=\bredis-cli\b[^\n|;&]{0,200} -)a /y;
const PROGRAM = /mysql|mariadb|sshpass|login|mongo|redis-cli|curl/;
const CURL_USER = /(?<=\bcurl\b(?:[^\n|;]|\\\n){0,300} --?)(?:u ?|user[ =])(["']?)[^\s:"']{0,128}:/y;
/** Help text goes on in words, where a command line ends or goes on with a flag. */
const HELP_TEXT = /[A-Z_]{1,30}\b|[A-Za-z]{1,20}[.,:]? {1,40}[A-Za-z(]|(?:flag|option|argument)s?\b/y;
const PASSWORD: SecretName = { kind: "password", sure: true, upper: false, words: ["password"] };

/** `--password VALUE`, `mysql -pVALUE` and `curl -u user:VALUE`. `--password=VALUE` is an assignment. */
export const flags: Detector = {
  anchors: "-",
  cue: `(?<=--)(?=[a-z_-]{0,30}(?:key|token|secret|pass[a-z]{0,6}|user)[ "'=])|(?<= -)(?=[pu]|a )`,
  find(text, at) {
    const known = PROGRAM.test(text.slice(Math.max(0, at - 320), at));
    const user = known && matchAt(CURL_USER, text, at);
    if (user) {
      const start = at + user[0].length;
      const secret = readValue(text, start, PASSWORD, "shell");
      return secret?.start === start && !matchAt(/pass(?:word)?\b/y, text, start) ? secret : undefined;
    }
    const short = known && matchAt(SHORT_FLAG, text, at);
    if (short)
      return matchAt(/(?<=\bssh [^\n]{0,200})/y, text, at) && short[0] === "p " && matchAt(/\d{1,5}\b/y, text, at + 2)
        ? undefined
        : readValue(text, at + short[0].length, PASSWORD, "shell");
    const long = matchAt(LONG_FLAG, text, at);
    const name = long?.[1] && !long[1].startsWith("no-") ? secretName(long[1]) : undefined;
    if (!long || !name || matchAt(HELP_TEXT, text, at + long[0].length)) return undefined;
    return readValue(text, at + long[0].length, name, "shell");
  },
};
