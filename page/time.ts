import { type Children, h } from "../shared/view/tree.ts";

const MINUTE_MS = 60_000;
const HOUR_MINUTES = 60;
const TIME = new Intl.DateTimeFormat("en", {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
  timeZoneName: "short",
});

/** In the reader's zone. */
export function timeTag(timestamp: string | null): Children {
  const time = Date.parse(timestamp ?? "");
  return !Number.isNaN(time) && h("time", { title: timestamp ?? "" }, TIME.format(time));
}

/** Empty under a minute, or where a time is not known. */
export function timeBetween(from: string | null | undefined, to: string | null | undefined): string {
  const minutes = Math.floor((Date.parse(to ?? "") - Date.parse(from ?? "")) / MINUTE_MS);
  if (minutes >= HOUR_MINUTES) return `${Math.floor(minutes / HOUR_MINUTES)} h ${minutes % HOUR_MINUTES} min`;
  return minutes >= 1 ? `${minutes} min` : "";
}
