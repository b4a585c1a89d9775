import { expect, test } from "vitest";
import { createCitations } from "../../shared/view/citations.ts";
import { markdownTree } from "../../shared/view/markdown.ts";
import { h, toHtml } from "../../shared/view/tree.ts";

const html = (source) => toHtml(h("div", markdownTree(source, { heading: "h3", text: createCitations(9).within })));
const link = (index) => `<a class="cite" href="#/m${index}">#${index}</a>`;

test.each([
  ["# A *b*", "<h3>A <em>b</em></h3>"],
  ["3. a && `<b>`", '<ol start="3"><li>a &amp;&amp; <code>&lt;b&gt;</code></li></ol>'],
  ["- [x] a", "<ul><li>☑ a</li></ul>"],
  [
    "a|b\n-|-\n1|2",
    '<div class="scroll" tabindex="0"><table><tr><th>a</th><th>b</th></tr><tr><td>1</td><td>2</td></tr></table></div>',
  ],
  ["[#1][#2, #3] [#4-5] `[#6]`", `<p>${link(1)}${link(2)}, ${link(3)} ${link(4)}-${link(5)} <code>[#6]</code></p>`],
  ["[parent1#7]", '<p><span class="cite absent" title="handoff show parent1 7">parent1#7</span></p>'],
  ["a\u202eb\u001b[31m", "<p>a\\u202eb</p>"],
])("%j is rendered as %j", (source, expected) => expect(html(source)).toBe(`<div>${expected}</div>`));

test("Nesting of any depth keeps its text", () => {
  for (const depth of [100, 1900]) {
    expect(html(`${"*a ".repeat(depth)}core${" a*".repeat(depth)}`)).toContain("core");
    expect(html(`${">".repeat(depth)} core`)).toContain("core");
  }
});
