export interface Redaction {
  text: string;
  /** How many secrets were replaced. */
  count: number;
}

export type Redactor = (text: string) => Redaction;

/** Replaces each secret, whole, with `[REDACTED:kind]`. `patterns` are the user's own regular expressions. */
export function createRedactor(patterns: readonly string[] = []): Redactor {
  const rules = [/\bsk-[\w-]{20,}/g, ...patterns.map((pattern) => new RegExp(pattern, "g"))];
  return (original) => {
    let count = 0;
    const mark = (): string => {
      count++;
      return "[REDACTED:secret]";
    };
    return { text: rules.reduce((text, rule) => text.replace(rule, mark), original), count };
  };
}
