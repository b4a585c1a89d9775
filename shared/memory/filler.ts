// A store of three cannot tell from its own counts that "ok" says nothing, so words with no subject are listed.
import { ara, deu, ell, eng, fra, hin, ita, nld, pol, por, ron, rus, spa, tur, ukr, vie } from "stopword";

/** What people say to an agent whatever the work is about. These words still rank a memory, but never select one. */
const CONVERSATION = `ok okay yes yeah yep yup no nope not sure fine good great nice cool perfect awesome right wrong
  correct exactly please pls thanks thank thx sorry hi hello hey oh ah hm hmm well lgtm agree agreed sounds seems
  go goes going ahead continue proceed carry keep start stop wait done finish next again back try retry let lets
  do does doing don doesn didn isn aren wasn won shall will just really actually maybe probably already yet always
  look looks see show tell say think know want need needs mean makes made sense give put use used using work works
  worked working run fix add change check help thing things stuff one two first second last new else rest
  something anything everything nothing why when so then its us off down instead without once ll ve re
  ja nein danke bitte weiter mach sí si vale gracias favor sigue continúa hazlo oui non merci vas sim obrigado
  да нет ок спасибо давай хорошо продолжай 了解 続け 願い 大丈 丈夫 好的 继续 可以 谢谢 계속 좋아 해줘 감사`;

const EVERYWHERE = new Set([...eng, ...CONVERSATION.split(/\s+/)]);
const LANGUAGES = [ara, deu, ell, fra, hin, ita, nld, pol, por, ron, rus, spa, tur, ukr, vie];

/** The test for filler among these words. Another language's list counts only if it fits them better than English. */
export function fillerTest(words: readonly string[]): (word: string) => boolean {
  const present = new Set(words);
  let foreign: string[] = [];
  for (const list of LANGUAGES) {
    const found = list.filter((word) => present.has(word));
    if (found.length > foreign.length) foreign = found;
  }
  // One shared word proves nothing: "ci" and "ai" are Italian filler, and English subjects.
  const english = [...present].filter((word) => EVERYWHERE.has(word)).length;
  const own = new Set(foreign.length > 1 && foreign.length >= english ? foreign : []);
  return (word) => word.length < 2 || EVERYWHERE.has(word) || own.has(word) || /^\d\d$/.test(word);
}
