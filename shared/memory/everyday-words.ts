// A store of three memories cannot tell from its own counts that "ok" says nothing and "price" little. These lists can.
// They lower what a word proves, and never change a memory or a prompt.
import { stem } from "../text/terms.ts";

/** What people say to keep an agent going, beyond the stop words. */
const STEERING = `
  again ahead anything approve back continue cool done everything fine go going gone good great hello hey hi hmm know
  let lgtm look maybe need next nice nope nothing oh perfect proceed really right say see something sorry sound sure
  tell thank thing think try until want yeah yep
  bitte danke genau gut ja mach weiter weitermachen
  accord allez continuer merci oui parfait
  adelante bien continúa dale gracias hazlo listo perfecto sigue sí vale
  beleza continuar faça favor obrigada obrigado perfeito pode prossiga segue
  avanti bene grazie procedi bedankt doorgaan dalej dzięki devam evet tamam teşekkürler
  давай дальше ладно ок отлично пожалуйста продолжай продолжи спасибо хорошо добре дякую продовжуй
  استمر افعل تابع جيد حسنا شكرا نعم ادامه باشه بله ممنون כן המשך תודה ευχαριστώ ναι συνέχισε
  करो जारी ठीक धन्यवाद रखो हाँ हां
  ขอบคุณ ครับ ค่ะ ได้ เค เลย โอ
  好 好的 继续 繼續 可以 谢谢 謝謝 请 是的 不错 続 願 了解 進 大丈 丈夫 オッケー
  네 계속 좋아 감사 고마 진행 부탁 해줘 그래`;

/** English that turns up whatever the subject is. Other languages have no such lists, so their words count in full. */
const VAGUE = `
  able above actually add address ago agree allow almost alone along already always answer anyway appear around ask
  available away bad base become begin behind believe below best better big bit black blue bottom break bring build
  buy call care carry case catch cause chance change check child choose clean clear close code cold complete correct
  course cover create current cut day deal decide different difficult double down drive drop during early easy eat
  either else end enough even ever every everyone exactly example except execute exist expect explain fact fall far
  fast feel few figure file fill final find finish first five fix follow forget form forward found four free front
  full fun gave give green grow guess half happen happy hard hear help high hit hold hope hot idea implement improve
  include inside instead interest issue keep kind large last late later lead learn least leave left less line list
  listen little live long lose lost lot love low made matter mean meet middle minute miss moment move near new
  normal off often old once one open option outside own part pass past pay per perhaps pick piece place plan play point
  possible pretty probably problem pull push put quick quite rather read ready real reason red remember remove rest
  return review round run safe save second seem send sense set short show side simple single sit slow small someone
  sometimes soon speak special stand start stay step stop stuff suppose support talk three time today together
  tomorrow top touch true turn two understand unless update use used usual wait walk watch went white whole without
  work worry write wrong yesterday yet young`;

/** Things that people speak of every day, and that can still be a project's subject. */
const EVERYDAY = `
  age body book box business car city class company cost country door eye face family field food friend game group
  hand head home hour house job life light man message mind money month morning name night note number order page
  paper people person picture power price question room rule school sign sim state story team test water week woman
  word world year`;

/** What programmers say of any program, and plain English beyond the vague words. Two of them may name a subject. */
const GENERAL = `
  accept access accident according achieve across action active actual adapt additional adjust affect agent
  alternative amount analysis annoying app application apply approach appropriate area argument assume attach attempt
  automatic avoid aware background basic behavior behaviour benefit block bound broken bug calculate cannot certain
  character claude collect combine command comment common compare complex component concern concise condition config
  configuration confirm consider consistent construct contain content context contrary control convert copy core count
  custom data date decision deep default define definition delete demand depend describe description design detail
  determine develop developer diff difference direct directory disable discover display doc document documentation
  duplicate edit effect element empty enable enhance ensure enter entire entry environment error especially establish
  estimate event exact examine exit experience express extend extension extra fail failure false feature feedback flag
  focus folder format function future gather general generate generator generic global goal guide guideline handle
  handler helper helpful however identify ignore imagine immediately implementation import important increase indicate
  info information initial input insert instance instruction intend interface internal introduce investigate involve
  item key latest launch length level library limit link load local location logic main maintain major manage manual
  match meaning mention method minor mode model modify module multiple must necessary never none notice object obtain
  occur offer operate opinion organize original output overall overview package parallel parameter path pattern
  perform prefer prepare present prevent previous primary print process produce program project proper property
  proposal provide public purpose random range reach receive recent recommend reduce reference reflect refresh regard
  relate relative remain rename replace repo report repository represent require resolve resource respond response
  result reuse root sample scope script section select separate serve session setting setup several share shell
  similar simplify situation size solution solve source specific split src standard status store string structure
  suggest suggestion suit summary switch system target task tend term text tool total track treat type unique unit
  usage useful user value variable various verify version view`;

type Commonness = "steering" | "vague" | "everyday" | "general" | "rare";

const LISTS: [Commonness, string][] = [
  ["steering", STEERING],
  ["vague", VAGUE],
  ["everyday", EVERYDAY],
];
/** The forms of a word start alike. Stemming only the listed words that do spares the hook hundreds of stems. */
const SHARED_START = 3;
const INFLECTION = /(?:i?e[sd]|s|ing|ly)$/;
let general: Set<string> | undefined;
const listedStems = new Map<string, string>();

/** For a lower-case word, in any of its English forms. */
export function commonnessOf(word: string): Commonness {
  const wanted = stem(word);
  // A stem's last letter may not be the word's own, as in "tri" for "try".
  const start = ` ${word.slice(0, Math.min(SHARED_START, Math.max(2, wanted.length - 1)))}`;
  for (const [commonness, list] of LISTS) {
    for (let at = list.indexOf(start); at !== -1; at = list.indexOf(start, at + 1)) {
      const [listed = ""] = list.slice(at + 1).split(/\s/, 1);
      if (!listedStems.has(listed)) listedStems.set(listed, stem(listed));
      if (listedStems.get(listed) === wanted) return commonness;
    }
  }
  return isGeneral(word) ? "general" : "rare";
}

/** By inflection alone, since a stem would make a "resolver" as general as "resolve", and a "locale" as "local". */
function isGeneral(word: string): boolean {
  general ??= new Set(GENERAL.trim().split(/\s+/));
  return plainForms(word).some((form) => general?.has(form));
}

/** The word, and what it may be an English inflection of. */
export function plainForms(word: string): string[] {
  const bare = word.replace(INFLECTION, "");
  return bare === word || bare === "" ? [word] : [word, bare, `${bare}e`, `${bare}y`];
}
