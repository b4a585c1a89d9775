// How providers word a limit. Most agents record their provider's error as it came, so these serve all of them.

/** These mention a quota or a usage limit, and still pass within a minute or so. */
const PASSING = /not your usage limit|per.?(?:minute|second)|\b[RT]PM\b|concurren/i;
const DAILY = /per.?day|\b[RT]PD\b|\bdaily (?:quota|limit)/i;
const SPENT = anyOf([
  /usage.?limit|(?:hour|session|weekly|monthly|spend(?:ing)?) (?:limit|cap)/,
  /(?:hit|reached|exhausted) (?:your|today's) (?!(?:rate|output|token).limit|context).{0,60}(?:limit|allowance|capacity|quota)|allowance reached/,
  /insufficient.(?:quota|credits?|balance|funds)|(?:credit|available) balance|payment required/,
  /billing.(?:(?:hard.)?limit|not.active|error\b)|check your (?:plan and )?billing details|(?:purchase|buy|add) (?:more )?credits/,
  /out of (?:extra usage|usage|credits|budget)|credits depleted|free usage exceeded/,
  /exceeded your (?:[\w-]+ ){0,3}quota|quota.(?:(?:is|was|has been) )?(?:exceeded|exhausted|used up)|(?:have no|out of) quota/,
  /(?:^|\(|\b(?:status|code|error|http)\W{1,3})402\b(?!,\d)|"code"\s*:\s*"?1308\b/,
]);
const THROTTLED =
  /(?:^|\(|\b(?:status|code|error|http)\W{1,3})429\b(?!,\d)|rate.?limit|too many requests|resource.{0,10}exhausted|throttl|limiting requests|quota.(?:limit|reached|(?:will )?resets?\b)|(?:over|(?:exceed|reach|exhaust)(?:s|ed)?)(?: [\w-]+){0,4}.quota/i;
/** What errors of any kind may hold, though it has a limit's words in it. */
const BESIDE_THE_POINT = anyOf(
  [
    // A link to a page on rate limits or billing.
    /https?:\/\/[^\s"]+/,
    // The user's paths, files and tools.
    /(?<![^\s"'`(])(?:[~.]*\/|[A-Za-z]:\\)[^\s"'`]+/,
    /(?<![\w/-])[\w/-]+\.(?!code|type)[a-z]{1,4}(?![\w/])/,
    /\bmcp__[\w-]+|\b(?:[Ff]unction|[Tt]ool|[Pp]roperty|[Pp]arameter|[Ff]ield|[Mm]odule|[Ss]erver):? \\?["'`][\w.-]+/,
    // The model's own text, which Groq quotes when it cannot parse a call.
    /"failed_generation":\s*"(?:[^"\\]|\\.)*/,
    // Quotas of other things than a model's use.
    /(?:[Dd]isk|[Ss]torage|[Ff]ile|[Mm]emory|CPU|inode) quota|QuotaExceededError/,
  ],
  "g",
);
const LONGEST_PASSING_WAIT_MS = 90_000;

/** `quota` is an allowance that is spent, and `rate` is too many requests for the moment. */
export type LimitKind = "quota" | "rate";

export function kindOfLimit(error: string): LimitKind | undefined {
  const words = error.replace(BESIDE_THE_POINT, "");
  const isThrottled = THROTTLED.test(words);
  if (isThrottled && isDaily(words)) return "quota";
  if (SPENT.test(words)) return PASSING.test(words) ? "rate" : "quota";
  return isThrottled ? "rate" : undefined;
}

export function isDaily(error: string): boolean {
  return DAILY.test(error);
}

/** Gemini's API words a minute's allowance as it does a month's, and only the wait tells them apart. */
export function isLongWait(milliseconds: number): boolean {
  return milliseconds > LONGEST_PASSING_WAIT_MS;
}

function anyOf(patterns: readonly RegExp[], flags = "i"): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), flags);
}
