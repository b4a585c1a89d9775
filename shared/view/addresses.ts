// The script draws what these name, so they are routes and not the ids of elements.

export const VIEWS = ["Outline", "Changes", "Timeline"] as const;

export type View = (typeof VIEWS)[number];
export type Destination = { view: View; file?: string } | { message: number };

export function viewAddress(view: View): string {
  return `#/${view.toLowerCase()}`;
}

export function fileAddress(path: string): string {
  return `${viewAddress("Changes")}?${new URLSearchParams({ file: path })}`.replaceAll("%2F", "/");
}

export function messageAddress(index: number): string {
  return `#/m${index}`;
}

/** Null for an address that is no route. A message may be typed without the slash. */
export function destinationOf(hash: string): Destination | null {
  const [route = "", query] = hash.split("?");
  const index = /^#\/?m(\d+)$/.exec(route)?.[1];
  if (index) return { message: Number(index) };
  const view = VIEWS.find((name) => viewAddress(name) === route);
  return view ? { view, file: new URLSearchParams(query).get("file") ?? undefined } : null;
}
