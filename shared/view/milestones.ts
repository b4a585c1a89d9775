import type { Facts } from "../schema/facts.ts";
import type { Milestone } from "./page-data.ts";

const SHORT_SHA_LENGTH = 7;

export function milestonesOf({ commits, tags, published }: Facts): Milestone[] {
  const all = [
    ...commits.map((commit) => {
      const name = [commit.sha?.slice(0, SHORT_SHA_LENGTH), commit.subject].filter(Boolean).join(" ");
      return { ...commit, kind: "commit", name };
    }),
    ...tags.map((tag) => ({ ...tag, kind: "tag" })),
    ...published,
  ];
  return all.filter(({ packet }) => !packet).map(({ evidence, kind, name }) => ({ index: evidence, kind, text: name }));
}
