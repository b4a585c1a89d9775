import { assignments, looseAssignments } from "./assignments.ts";
import type { Detector, Secret } from "./detector.ts";
import { flags } from "./flags.ts";
import { bearerTokens, headers } from "./headers.ts";
import { bareKeyBodies, privateKeys, puttyKeys } from "./private-keys.ts";
import { urls } from "./urls.ts";
import { vendorDetectors } from "./vendor-tokens.ts";

interface Scanner {
  trigger: RegExp;
  byAnchor: Map<string, { cue: RegExp; detector: Detector }[]>;
}

/** The start of a secret is still scanned: a value found by its name may be a vendor's token, or open a private key. */
const SECOND_LOOK = 48;

let scanner: Scanner | undefined;

/** One pass of one expression, which stops only where some detector's cue holds. */
export function findSecrets(text: string): Secret[] {
  scanner ??= buildScanner();
  const { trigger, byAnchor } = scanner;
  const secrets: Secret[] = [];
  let last: Secret | undefined;
  trigger.lastIndex = 0;
  while (trigger.test(text)) {
    const at = trigger.lastIndex;
    if (last && at <= last.end && at > last.start + SECOND_LOOK) {
      trigger.lastIndex = last.end;
      continue;
    }
    for (const { cue, detector } of byAnchor.get(text.charAt(at - 1)) ?? []) {
      cue.lastIndex = at;
      const secret = cue.test(text) && detector.find(text, at, last && last.end < at ? last.end : (last?.start ?? 0));
      if (!secret) continue;
      if (last && secret.start < last.end) {
        if (secret.start === last.start) last.kind = secret.kind;
        last.start = Math.min(last.start, secret.start);
        last.end = Math.max(last.end, secret.end);
      } else {
        last = secret;
        secrets.push(secret);
      }
      break;
    }
  }
  return secrets;
}

function buildScanner(): Scanner {
  const detectors = [
    privateKeys,
    puttyKeys,
    bareKeyBodies,
    ...vendorDetectors(),
    urls,
    headers,
    bearerTokens,
    flags,
    assignments,
    looseAssignments,
  ];
  const byAnchor: Scanner["byAnchor"] = new Map();
  for (const detector of detectors) {
    const entry = { cue: new RegExp(detector.cue, "y"), detector };
    for (const anchor of detector.anchors) byAnchor.set(anchor, [...(byAnchor.get(anchor) ?? []), entry]);
  }
  const anyOf = (characters: string): string => `[${characters.replace("-", "\\-")}]`;
  const cues = detectors.map(({ anchors, cue }) => `(?<=${anyOf(anchors)})(?:${cue})`);
  return { trigger: new RegExp(`${anyOf([...byAnchor.keys()].join(""))}(?:${cues.join("|")})`, "g"), byAnchor };
}
