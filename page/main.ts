// The script of the page that `handoff view` writes. The briefing and the facts are there without it.
import { DATA_ELEMENT, SESSION_ELEMENT } from "../shared/view/page-data.ts";
import { offerCopies } from "./copy.ts";
import { followLinks } from "./links.ts";
import { printWhole } from "./place.ts";
import { mountSession } from "./session.ts";
import { offerThemes } from "./theme.ts";

const host = document.getElementById(SESSION_ELEMENT);
const data = document.getElementById(DATA_ELEMENT);
if (host && data) {
  const session = mountSession(host, JSON.parse(data.textContent));
  followLinks(session);
  printWhole(session);
  data.remove();
}
offerThemes();
offerCopies();
