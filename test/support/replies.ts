/** A reply that a good model would give when asked for a briefing. */
export const GOOD_BRIEFING = [
  ["Goal", "Make add() return the sum of its arguments [#1]."],
  ["Current Status", "The model's own account of where things stand."],
  ["Completed Work", "- The operator was looked into [#2]."],
  ["Important Evidence", "- The first request names the function [#1]."],
  ["Validation", "Nothing was verified."],
  ["Risks and Caveats", "Callers may rely on the old behaviour."],
  ["Next Steps", "1. Run the tests."],
]
  .map(([heading, text]) => `## ${heading}\n\n${text}`)
  .join("\n\n");

export const SECTIONS = GOOD_BRIEFING.match(/^## .*/gm);

/** Ours is the only request that offers no tools and asks for these sections. */
export const asksForBriefing = (request) =>
  !request.tools?.length && JSON.stringify(request).includes("Risks and Caveats");

/** Shaped like a real key, and built here so that no file holds one. */
export const fakeKey = () => ["sk", "ant", "api03", "Zq7".repeat(30)].join("-");
