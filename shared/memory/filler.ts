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
  until unless though although whether either neither both every few less least enough rather quite even ever may
  above below across against along around behind during near onto upon within away she whose whom myself itself
  possibly perhaps basically simply anyway otherwise later soon today leave left
  ja nein danke bitte weiter mach sí si vale gracias favor sigue continúa hazlo oui non merci vas sim obrigado
  да нет ок спасибо давай хорошо продолжай 了解 続け 願い 大丈 丈夫 好的 继续 可以 谢谢 계속 좋아 해줘 감사`;

/** Words of any coding request. They can be a subject, but seldom are. */
const ROUTINE = new Set(
  `write read open create update remove delete move rename replace set implement handle allow execute
  file files code line lines issue issues problem bug error errors time`.split(/\s+/),
);
const ROUTINE_SUBSTANCE = 0.3;

const EVERYWHERE = new Set([...eng, ...CONVERSATION.split(/\s+/)]);
const LANGUAGES = [ara, deu, ell, fra, hin, ita, nld, pol, por, ron, rus, spa, tur, ukr, vie];

/** How much of a subject each of these words names, from 0 for filler to 1. */
export function substanceAmong(words: readonly string[]): (word: string) => number {
  const present = new Set(words);
  let foreign: string[] = [];
  for (const list of LANGUAGES) {
    const found = list.filter((word) => present.has(word));
    if (found.length > foreign.length) foreign = found;
  }
  // Another language must fit better than English, and by more than one word: "ci" is Italian filler too.
  const english = [...present].filter((word) => EVERYWHERE.has(word)).length;
  const own = new Set(foreign.length > 1 && foreign.length >= english ? foreign : []);
  return (word) => {
    if (word.length < 2 || EVERYWHERE.has(word) || own.has(word) || /^\d\d$/.test(word)) return 0;
    return ROUTINE.has(word) ? ROUTINE_SUBSTANCE : 1;
  };
}
