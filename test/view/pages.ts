import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Browser, Locator, Page } from "playwright-core";
import { onTestFinished } from "vitest";
import type { Packet } from "../../shared/schema/packet.ts";
import { viewPacket } from "../../shared/view/write.ts";
import { exported, piRecords } from "../support/pi-session.ts";
import { scratch } from "../support/scratch.ts";

/** Exports `items`, lets `change` alter the packet, and writes its page. */
export async function viewOf(items: unknown[], change?: (packet: Packet) => void) {
  const workspace = scratch();
  const { packet, jsonFile } = await exported(piRecords(items), { workspace });
  if (change) {
    change(packet);
    writeFileSync(jsonFile, JSON.stringify(packet, null, 2));
  }
  return { ...(await viewPacket(workspace, jsonFile)), workspace, jsonFile };
}

export const numbers = (page: Page) => page.locator(".row > .number").allTextContents();

export const overflowOf = (page: Page) =>
  page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);

export const isSeen = (locator: Locator) =>
  locator.evaluate((node) => {
    const { x, y, height } = node.getClientRects()[0];
    return node.contains(document.elementFromPoint(x + 2, y + height / 2));
  });

/** `trouble` gathers every error, policy violation, dialog, and request for anything but the page. */
export async function openPage(browser: Browser, file: string, { hash = "", ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  onTestFinished(() => page.close());
  const trouble: string[] = [];
  const url = pathToFileURL(file).href;
  page.on("request", (request) => request.url().startsWith(url) || trouble.push(request.url()));
  page.on("console", (message) => trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("dialog", (dialog) => trouble.push(dialog.message()) && dialog.dismiss());
  await page.goto(url + hash);
  return { page, trouble };
}

export function dataIn(file: string) {
  const [, json = ""] = /id="packet">(.*?)<\/script>/s.exec(readFileSync(file, "utf8")) ?? [];
  return JSON.parse(json);
}
