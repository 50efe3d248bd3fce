import { type Box, until } from "../support/box.ts";

/** Starts `herdr-loop web`, and gives the address that it prints. */
export async function startWeb(box: Box, ...args: string[]) {
  const started = box.start(["web", ...args]);
  let printed = "";
  started.child.stdout?.on("data", (text: string) => (printed += text));
  await until(() => printed.includes("\n"), "the dashboard's address");
  return { ...started, url: new URL(printed.trim()) };
}
