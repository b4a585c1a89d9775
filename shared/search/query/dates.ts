// The times that a question names. They are guessed from its wording, so they only rank.
import { DAY_MS } from "../../text/plural.ts";

export interface Period {
  from: number;
  to: number;
}

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MONTH_NAME =
  "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?";
const MONTH = `(?<month>${MONTH_NAME})\\b\\.?`;
const DAY = "(?<day>[0-3]?\\d)(?:st|nd|rd|th)?\\b";
const YEAR = "(?<year>20\\d\\d)\\b";
const DURING = "(?:in|during|of|since|by|before|after|around|until|last)[ -]";
/** The first and last day of each part of a month. */
const PARTS: Record<string, [number, number]> = {
  "first week": [1, 7],
  "second week": [8, 14],
  "third week": [15, 21],
  "last week": [23, 31],
  "first half": [1, 15],
  "second half": [16, 31],
  early: [1, 10],
  start: [1, 10],
  beginning: [1, 10],
  mid: [10, 21],
  middle: [10, 21],
  late: [21, 31],
  end: [21, 31],
};
const PART = `(?<part>${Object.keys(PARTS).join("|")})(?:end)?(?: of| in)?[ -]`;
/** The first month of each, in the north. */
const SEASONS: Record<string, number> = { spring: 3, summer: 6, autumn: 9, fall: 9, winter: 12 };
const MONTHS_IN_SEASON = 3;
/** The fullest forms come first, and take their words out of the text. */
const CALENDAR_FORMS = [
  `\\b${YEAR}[-/年](?<month>[01]?\\d)(?:[-/月](?<day>[0-3]?\\d)日?|月)`,
  `\\b(?:between|from) ${MONTH} ${DAY}(?:,? ?20\\d\\d)? (?:and|to) (?:(?<lastMonth>${MONTH_NAME}) )?(?<lastDay>[0-3]?\\d)(?:st|nd|rd|th)?\\b(?:,? ?${YEAR})?`,
  `\\b${DAY} (?:of )?${MONTH}(?:,? ?${YEAR})?`,
  `\\b${MONTH} (?:the )?${DAY}(?:,? ?${YEAR})?`,
  `\\b${PART}${MONTH}(?:,? (?:of )?${YEAR})?`,
  `\\b${MONTH},? (?:of )?${YEAR}`,
  `\\b${DURING}${MONTH}`,
  `\\b(?<season>${Object.keys(SEASONS).join("|")}),? (?:of )?${YEAR}`,
  `\\b(?:${DURING}|early |late |mid[ -])${YEAR}`,
];
const MAY_NAME_A_DATE = /20\d\d|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;
const WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split(" ");
/** "The last week of May" and "on Friday before the release" are not counted from today. */
const RELATIVE = new RegExp(
  `\\b(?:today|yesterday|this morning|last night|(?:(?:this|last) (?:week|month|year)|(?:on|last) (?:${WEEKDAYS.join("|")}))(?! (?:of|before|after)\\b)|(\\d{1,3}|an?|two|three|four) (day|week|month)s? ago)\\b`,
  "gi",
);
const DAYS_IN: Record<string, number> = { day: 1, week: 7, month: 30 };
const NUMBERS: Record<string, number> = { a: 1, an: 1, two: 2, three: 3, four: 4 };
/** A date with no year may be in any of so many. */
const YEARS_BACK = 10;
/** Work is often told of some days after it was done, and seldom long before. In days, until closeness halves. */
const HALF_LIFE = { after: 5, before: 1.5 };
/** Just outside the period. */
const NEAR = 0.7;

/** `rest` is the text without the dates. */
export function periodsIn(text: string, now: Date): { periods: Period[]; rest: string } {
  const periods: Period[] = [];
  let rest = text.replace(RELATIVE, (phrase: string, amount?: string, unit?: string) => {
    periods.push(relativePeriod(phrase.toLowerCase(), amount?.toLowerCase(), unit?.toLowerCase(), now));
    return " ";
  });
  for (const form of MAY_NAME_A_DATE.test(rest) ? CALENDAR_FORMS : []) {
    const pattern = new RegExp(form, "gi");
    for (const { groups = {} } of rest.matchAll(pattern)) periods.push(...calendarPeriods(groups, now));
    rest = rest.replace(pattern, " ");
  }
  return { periods, rest };
}

/** 1 for work within a period, and less the further off it was. */
export function closeness(spans: readonly [from: number, to: number][], periods: readonly Period[]): number {
  let best = 0;
  for (const [from, to] of spans) {
    for (const period of periods) {
      const halvings = Math.max((from - period.to) / HALF_LIFE.after, (period.from - to) / HALF_LIFE.before) / DAY_MS;
      best = Math.max(best, halvings <= 0 ? 1 : NEAR * 2 ** -halvings);
    }
  }
  return best;
}

function calendarPeriods(named: Record<string, string | undefined>, now: Date): Period[] {
  const { year, month, day, lastMonth = month, lastDay = day, part, season } = named;
  const years = year ? [Number(year)] : Array.from({ length: YEARS_BACK }, (_, back) => now.getFullYear() - back);
  const [from, to] = [month, lastMonth].map(monthIndex);
  return years.flatMap((each) => {
    if (season) return seasonsOf(each, SEASONS[season.toLowerCase()] ?? 1);
    if (from === undefined || to === undefined) return between(new Date(each, 0), new Date(each + 1, 0));
    if (day)
      return between(new Date(each - Number(to < from), from, Number(day)), new Date(each, to, Number(lastDay) + 1));
    const length = new Date(each, from + 1, 0).getDate();
    const [first, last] = PARTS[part?.toLowerCase() ?? ""] ?? [1, length];
    return between(new Date(each, from, first), new Date(each, from, Math.min(last, length) + 1));
  });
}

function monthIndex(month: string | undefined): number | undefined {
  return month === undefined ? undefined : (Number(month) || MONTHS.indexOf(month.toLowerCase().slice(0, 3)) + 1) - 1;
}

/** A year has a part of two winters. */
function seasonsOf(year: number, firstMonth: number): Period[] {
  const years = firstMonth === SEASONS.winter ? [year - 1, year] : [year];
  return years.map((each) =>
    between(new Date(each, firstMonth - 1), new Date(each, firstMonth - 1 + MONTHS_IN_SEASON)),
  );
}

function relativePeriod(phrase: string, amount: string | undefined, unit: string | undefined, now: Date): Period {
  const [year, month, today] = [now.getFullYear(), now.getMonth(), now.getDate()];
  const days = (first: number, length: number): Period =>
    between(new Date(year, month, first), new Date(year, month, first + length));
  if (amount && unit) {
    const length = DAYS_IN[unit] ?? 1;
    return days(today - (NUMBERS[amount] ?? Number(amount)) * length - Math.floor(length / 2), length);
  }
  const back = Number(phrase.startsWith("last") || phrase === "yesterday");
  const sinceMonday = (now.getDay() + 6) % 7;
  const weekday = WEEKDAYS.findIndex((name) => phrase.endsWith(name));
  if (weekday >= 0) return days(today - ((sinceMonday - weekday + 7) % 7 || back * 7), 1);
  if (phrase.endsWith("year")) return between(new Date(year - back, 0), new Date(year - back + 1, 0));
  if (phrase.endsWith("month")) return between(new Date(year, month - back), new Date(year, month - back + 1));
  if (!phrase.endsWith("week")) return days(today - back, 1);
  return days(today - sinceMonday - back * 7, 7);
}

function between(from: Date, to: Date): Period {
  return { from: from.getTime(), to: to.getTime() - 1 };
}
