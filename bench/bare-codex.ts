/** The floor for codex: its app server, prompted again the moment that a turn ends. */
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { stringAt } from "../src/system/json.ts";
import type { Box } from "../test/support/box.ts";

export async function driveBareCodex({ repo, env }: Box, turns: number): Promise<void> {
  const codex = spawn("codex", ["app-server"], { cwd: repo, env, stdio: ["pipe", "pipe", "ignore"] });
  let id = 0;
  const request = (method: string, params: object) =>
    codex.stdin.write(`${JSON.stringify({ id: ++id, method, params })}\n`);
  request("initialize", { clientInfo: { name: "bench", version: "1" } });
  request("thread/start", { cwd: repo });
  let threadId: string | undefined;
  let turn = 0;
  for await (const line of createInterface({ input: codex.stdout })) {
    const message: unknown = JSON.parse(line);
    const opened = stringAt(message, "result", "thread", "id");
    threadId ??= opened;
    if (!opened && stringAt(message, "method") !== "turn/completed") continue;
    if (++turn > turns) break;
    request("turn/start", { threadId, input: [{ type: "text", text: `Turn ${turn}` }] });
  }
  codex.stdin.end();
}
