import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Browser, Locator, Page } from "playwright-core";
import { formatDuration, oneLine, shellLine } from "../../core/text.ts";
import { ifExists } from "../../system/files.ts";
import { BROWSER_HELP, findBrowser } from "../browser.ts";
import { type CheckContext, type CheckOf, type Finding, failed } from "./finding.ts";
import { comparePixels, pngSize } from "./pixels.ts";

type Check = CheckOf<"screenshot">;

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
const VIEWPORT = { width: 1280, height: 720 };
const LARGEST_SIDE = 8192;
const LIMIT_MS = 60_000;
const APPEAR_MS = 5000;

export async function checkScreenshot(check: Check, context: CheckContext): Promise<Finding> {
  const { env, signal } = context;
  const executablePath = findBrowser(env);
  if (!executablePath) return { status: "cannot-start", summary: `no browser was found. ${BROWSER_HELP}` };
  const { chromium } = await import("playwright-core");
  const browser = await chromium.launch({
    executablePath,
    args: FLAGS,
    timeout: LIMIT_MS,
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
  });
  const deadline = AbortSignal.timeout(Math.ceil(Math.max(0, Math.min(LIMIT_MS, context.remainingMs()))));
  const close = () => void browser.close().catch(() => {});
  for (const ending of [signal, deadline]) ending.addEventListener("abort", close);
  try {
    signal.throwIfAborted();
    const finding = await inspect(browser, check, context);
    signal.throwIfAborted();
    deadline.throwIfAborted();
    return finding;
  } catch (error) {
    if (signal.aborted || !deadline.aborted) throw error;
    const limit = formatDuration(Math.min(LIMIT_MS, context.timeoutMs));
    return { status: "timed-out", summary: `the page was not ready within ${limit}` };
  } finally {
    for (const ending of [signal, deadline]) ending.removeEventListener("abort", close);
    await browser.close();
  }
}

async function inspect(browser: Browser, check: Check, { cwd, own }: CheckContext): Promise<Finding> {
  const { baseline, description, tolerance } = check;
  const expected = baseline ? ifExists(() => readFileSync(resolve(cwd, baseline))) : undefined;
  const viewport = expected ? pngSize(expected) : VIEWPORT;
  if (!viewport || Math.max(viewport.width, viewport.height) > LARGEST_SIDE) {
    return failed(`the baseline ${baseline} is not a PNG of at most ${LARGEST_SIDE} pixels a side`);
  }
  const page = await browser.newPage({ viewport, reducedMotion: "reduce" });
  page.setDefaultTimeout(0);
  const notes: string[] = [];
  page.on("pageerror", (error) => {
    if (notes.length < 5) notes.push(`The page threw: ${oneLine(error.message)}`);
  });
  const response = await page.goto(check.url).catch((error: Error) => error);
  if (response instanceof Error) return failed("the page did not load", oneLine(response.message.split("\n")[0] ?? ""));
  const problems = response && response.status() >= 400 ? [`status ${response.status()}`] : await missing(page, check);

  const picture = `${own}.png`;
  const actual = await page.screenshot({ path: picture, animations: "disabled" });
  const images = [picture];
  notes.push(`Picture: ${picture}`);
  if (expected) {
    const { fraction, difference } = await comparePixels(browser, [expected, actual]);
    if (fraction > tolerance) {
      problems.push(`${percent(fraction)} of the pixels differ from ${baseline}, and ${percent(tolerance)} may`);
      images.push(`${own}.diff.png`);
      writeFileSync(`${own}.diff.png`, difference);
      notes.push(`Difference, in red: ${own}.diff.png`);
    }
  } else if (baseline) {
    problems.push(`the baseline ${baseline} does not exist`);
    notes.push(`If the picture is right, a person makes it the baseline: ${shellLine(["cp", picture, baseline])}`);
  }
  if (description) notes.push(`It should show: ${description}`);
  const shown = { evidence: notes.join("\n"), images };
  if (problems.length > 0) return { status: "failed", summary: problems.join("; "), ...shown };
  if (check.selector || check.text || baseline) return { status: "passed", summary: "the page is as expected", images };
  if (description) return { status: "needs-approval", summary: "a person must judge the picture", ...shown };
  return { status: "failed", summary: "the check has no selector, text, baseline or description", ...shown };
}

async function missing(page: Page, { selector, text }: Check): Promise<string[]> {
  const scope = page.locator(selector || "body");
  if (selector && !(await appears(scope))) return [`nothing visible matches ${selector}`];
  if (!text) return [];
  // As a pattern, because playwright matches a string in any case.
  const words = text.trim().split(/\s+/);
  const pattern = new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("\\s+"));
  const holders = scope.getByText(pattern).or(scope.and(page.getByText(pattern)));
  return (await appears(holders)) ? [] : [`${selector || "the page"} does not show ${JSON.stringify(text)}`];
}

async function appears(locator: Locator): Promise<boolean> {
  try {
    await locator.filter({ visible: true }).first().waitFor({ timeout: APPEAR_MS });
    return true;
  } catch (error) {
    if ((error as Error).name === "TimeoutError") return false;
    throw error;
  }
}

const percent = (fraction: number) => `${Number((fraction * 100).toPrecision(3))}%`;
