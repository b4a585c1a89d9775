// People ask about past work in other words than it was done in. These English lists only add to a query, or weigh it.

/** Forms that no stemmer joins. A question says "did we choose", and its answer "we chose". */
const FAMILIES = `
  arise arose arisen, awake awoke, beat beaten, become became, begin began begun, bend bent, bind bound, bite bitten,
  bleed bled, blow blew blown, break broke broken, breed bred, bring brought, build built, burn burnt, buy bought,
  catch caught, choose chose chosen choice, deal dealt, decide decision, die died dying death, dig dug,
  draw drew drawn, dream dreamt, drink drank drunk, drive drove driven, eat ate eaten, fail failure, fall fell fallen,
  feed fed, feel felt, fight fought, find found, flee fled, fly flew flown flight, forbid forbade forbidden,
  forget forgot forgotten, forgive forgave forgiven, freeze froze frozen, give gave given, go goes went gone,
  grow grew grown growth, hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known, lay laid,
  lead led, learn learnt, leave left, lend lent, light lit, lose lost loss, mean meant, meet met, mistake mistook mistaken,
  override overrode overridden, overwrite overwrote overwritten, pay paid, rebuild rebuilt, redo redid redone,
  rerun reran, rewind rewound, rewrite rewrote rewritten, ride rode ridden, ring rang rung, rise rose risen, run ran,
  seek sought, sell sold, send sent, shake shook shaken, shoot shot, show shown, shrink shrank shrunk, sing sang sung,
  sink sank sunk, sit sat, sleep slept, slide slid, speak spoke spoken speech, speed sped, spend spent, spin spun,
  stand stood, steal stole stolen, stick stuck, strike struck, swear swore sworn, sweep swept, swim swam swum,
  teach taught, tear tore torn, tell told, think thought, throw threw thrown, understand understood, undo undid undone,
  wake woke woken, wear wore worn, win won, withdraw withdrew withdrawn, write wrote written,
  analysis analyses, child children, criterion criteria, foot feet, half halves, index indices, knife knives,
  life lives, man men, matrix matrices, mouse mice, person people, shelf shelves, tooth teeth, vertex vertices,
  wife wives, woman women`;

/** They frame a question, and are seldom in its answer. */
const FRAMING = new Set(
  `she hers whom whose say says tell told ask asked mention mentioned mentions discuss discussed talk talked describe
  described according kind kinds sort thing things something anything happen happened reason recently ever often really
  actually exactly specific likely going doing having using again back ago long times`.split(/\s+/),
);

/** Words that stand for one another in talk of work. */
const ALIKE = `
  remove delete drop, revert undo rollback, folder directory dir, repo repository, database db, docs documentation,
  config configuration settings, bug issue problem, error failure exception, fix repair resolve, hang stall freeze,
  start begin launch, finish complete, create add, change modify edit, choose pick select decide, suggest recommend advise,
  slow sluggish, fast quick, big large huge, small tiny, image picture photo pic screenshot, show display, hide hidden invisible,
  duplicate copy, cut truncate trim, environment env, dependency dep, parameter param argument, authentication auth login,
  stylesheet css, application app, buy purchase, job work, goal aim, color colour, favorite favourite, behavior behaviour,
  mother mom mum, father dad, child kid, partner spouse husband wife, friend buddy pal, colleague coworker teammate,
  dog pup puppy, cat kitten, movie film, trip travel journey, vacation holiday, car vehicle, bicycle bike, house home,
  store shop, company business firm, meal dinner lunch, marry marriage wedding, injury injure hurt, ill illness sick,
  attend join participate, receive obtain, enjoy love, advice tip, contest competition tournament, award prize,
  two 2 twice, three 3, four 4, five 5, six 6, seven 7, eight 8, nine 9, ten 10, twelve 12, twenty 20`;

/** They make another verb of the one before them. */
const PARTICLES = new Set("out up off down over away back".split(" "));

const FORMS = groupsIn(FAMILIES);
const ALIKE_WORDS = groupsIn(ALIKE);

/** A lower-case word with its irregular forms. */
export function formsOf(word: string): string[] {
  return [...new Set([word, ...groupOf(word, FORMS)])];
}

export function alikeWords(word: string): string[] {
  return groupOf(word, ALIKE_WORDS);
}

export function isFraming(word: string): boolean {
  return FRAMING.has(word);
}

export function isParticle(word: string): boolean {
  return PARTICLES.has(word);
}

function groupsIn(list: string): Map<string, string[]> {
  const groups = list.split(",").map((group) => group.trim().split(/\s+/));
  return new Map(groups.flatMap((group) => group.map((word): [string, string[]] => [word, group])));
}

/** The word may have a regular ending. */
function groupOf(word: string, groups: Map<string, string[]>): string[] {
  const bare = word.replace(/(?<=...)(?:s|ed|ing)$/, "");
  const bases =
    bare === word ? [word] : [word, bare, `${bare}e`, bare.replace(/(.)\1$/, "$1"), bare.replace(/ie?$/, "y")];
  return bases.map((base) => groups.get(base)).find(Boolean) ?? [];
}
