// A store of three cannot tell from its own counts that "ok" says nothing. How often people say a word can.
import { ara, deu, ell, eng, fra, hin, ita, nld, pol, por, ron, rus, spa, tha, tur, ukr, vie } from "stopword";
import { RANKED_WORDS, wordRanks } from "./word-ranks.ts";

export interface Speech {
  /** Whether the words in Latin letters are taken for English. */
  isEnglish: boolean;
  /** From 0 for filler to 1 for a word that is rare in speech. */
  rarityOf(word: string): number;
}

interface Language {
  /** Names of frequency lists. */
  lists: string[];
  stopWords: string[][];
}

/** The commonest words of a language name no subject at all. */
const EMPTY_WORDS = 160;
/** Two letters that people say this often are an interjection, such as "ok", and no abbreviation. */
const EMPTY_SHORT_WORDS = 500;
const LEAST_RARITY = 0.2;

const ENGLISH: Language = { lists: ["english"], stopWords: [] };
const LATIN_STOP_WORDS = {
  german: deu,
  french: fra,
  italian: ita,
  dutch: nld,
  polish: pol,
  portuguese: por,
  romanian: ron,
  spanish: spa,
  turkish: tur,
  vietnamese: vie,
};
const OTHER_SCRIPTS: (Language & { letters: RegExp })[] = [
  { letters: /^[\u0370-\u03ff]/, lists: ["greek"], stopWords: [ell] },
  { letters: /^[\u0400-\u04ff]/, lists: ["russian", "ukrainian"], stopWords: [rus, ukr] },
  { letters: /^[\u0590-\u05ff]/, lists: ["hebrew"], stopWords: [] },
  { letters: /^[\u0600-\u06ff]/, lists: ["arabic", "farsi"], stopWords: [ara] },
  { letters: /^[\u0900-\u097f]/, lists: ["hindi"], stopWords: [hin] },
  { letters: /^[\u0e01-\u0e4e]/, lists: ["thai"], stopWords: [tha] },
  { letters: /^[\u3041-\u9fff]/, lists: ["chinese", "japanese"], stopWords: [] },
  { letters: /^[\uac00-\ud7a3]/, lists: ["korean"], stopWords: [] },
];

export function speechOf(words: readonly string[]): Speech {
  const latin = latinLanguageOf(new Set(words));
  return {
    isEnglish: latin === ENGLISH,
    rarityOf(word) {
      const script = OTHER_SCRIPTS.find(({ letters }) => letters.test(word));
      const { lists, stopWords } = script ?? latin;
      if (/^([a-z]?|\d\d?)$/.test(word) || [eng, ...stopWords].some((list) => list.includes(word))) return 0;
      const rank = Math.min(...lists.map((list) => wordRanks(list).get(word) ?? RANKED_WORDS));
      if (rank <= (!script && word.length === 2 ? EMPTY_SHORT_WORDS : EMPTY_WORDS)) return 0;
      return Math.max(LEAST_RARITY, Math.log(rank / EMPTY_WORDS) / Math.log(RANKED_WORDS / EMPTY_WORDS));
    },
  };
}

/** Another language must fit better than English, and by more than one word: "ci" is Italian filler too. */
function latinLanguageOf(words: ReadonlySet<string>): Language {
  let best = ENGLISH;
  let most = Math.max(1, eng.filter((word) => words.has(word)).length);
  for (const [language, list] of Object.entries(LATIN_STOP_WORDS)) {
    const found = list.filter((word) => words.has(word));
    if (found.length > most) [best, most] = [{ lists: [language], stopWords: [found] }, found.length];
  }
  return best;
}
