import { wordSet, wordsOf } from "./shapes.ts";

export interface SecretName {
  kind: string;
  /** Under a sure name any literal is a secret. Under another, such as a lexer's `token`, only a generated one is. */
  sure: boolean;
  /** Written like an environment variable. */
  upper: boolean;
  words: string[];
}

const KINDS = new Map([
  ...["password", "passwd", "passphrase", "pwd", "pass", "pw"].map((word) => [word, "password"] as const),
  ...["secret", "credential", "credentials", "auth", "sig", "signature"].map((word) => [word, "secret"] as const),
  ...["token", "pat"].map((word) => [word, "token"] as const),
  ["key", "api-key"],
]);
const SECRET_KEYS = wordSet(
  "api secret access private auth signing encryption master license licence account subscription app admin role hmac jwt shared preshared aes",
);
const SECRET_TOKENS = wordSet("api access auth oauth refresh bearer session secret private bot personal security");
const SECRET_PASSES = wordSet(
  "db database mysql pg postgres redis mongo smtp mail email ftp ssh admin root user proxy auth key store require",
);
/** Words that make the name about a secret, or about a key that is none. */
const NOT_SECRET_BEFORE = wordSet(
  "public pub publishable page next continuation cursor sync cache idempotency primary foreign partition sort storage site gpg host has is use show request starting",
);
/** Words that may follow the telling word, as in `SECRET_KEY_BASE`. */
const SUFFIXES = wordSet("base data value prod production dev staging test live bedrock b hex v confirmation");
const GLUED = /^(.+?)(password|passwd|passphrase|secret|token|key|pass|pwd)$/;
const MAX_NAME_LENGTH = 120;

/** What a variable, field, header or flag of this name holds, if it is a secret. */
export function secretName(name: string): SecretName | undefined {
  if (name.length > MAX_NAME_LENGTH) return undefined;
  const words = wordsOf(name);
  const stem = [...words];
  const list = /(?:KEY|TOKEN|SECRET|PASSWORD)S$/.test(name);
  if (list) stem.push(stem.pop()?.slice(0, -1) ?? "");
  while (SUFFIXES.has(stem.at(-1) ?? "")) stem.pop();
  if (!KINDS.has(stem.at(-1) ?? "")) stem.push(...(GLUED.exec(stem.pop() ?? "")?.slice(1) ?? [""]));
  const last = stem.at(-1) ?? "";
  const before = stem.at(-2) ?? "";
  const kind = KINDS.get(last);
  const upper = name === name.toUpperCase();
  const named = (sure: boolean): SecretName | undefined =>
    kind ? { kind, sure: sure && !list, upper, words } : undefined;
  if (before === "no" || (NOT_SECRET_BEFORE.has(before) && !last.startsWith("passw"))) return undefined;
  switch (last) {
    case "key":
      if (SECRET_KEYS.has(before)) return named(true);
      return upper || before === "client" || before === "tls" ? named(false) : undefined;
    case "token":
      return named(SECRET_TOKENS.has(before) || upper);
    case "pass":
    case "pw":
      return named(SECRET_PASSES.has(before));
    case "pat":
      return upper ? named(false) : undefined;
    case "sig":
    case "signature":
      return name === "sig" || before === "amz" || before === "goog" ? named(false) : undefined;
    case "auth":
    case "credential":
    case "credentials":
      return named(name === "_auth" || before === "master");
    default:
      return named(name !== "PWD" && name !== "OLDPWD");
  }
}
