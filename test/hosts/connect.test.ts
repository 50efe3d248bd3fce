import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { call } from "../../src/hosts/herdr/client.ts";
import { sandbox, until } from "../support/index.ts";

test.for([
  ["never preempted", 0, 1, 10],
  ["preempted at its first three connections", 3, 4, 10],
  ["always preempted", Number.POSITIVE_INFINITY, 64, 10],
  ["larger than the socket's buffer", 1, 2, 900_000],
] as const)("a call that is %s reaches herdr once and whole", async ([, preempted, connections, size]) => {
  const path = join(sandbox().root, "socket");
  const received: string[] = [];
  const server = createServer((socket) => {
    let text = "";
    socket.on("data", (chunk) => {
      text += chunk;
      if (text.endsWith("\n")) socket.write('{"result":"taken"}\n');
    });
    socket.on("close", () => received.push(text));
  }).listen(path);
  onTestFinished(() => void server.close());
  // The count is read before and after each connection.
  let reads = 0;
  const usage = process.resourceUsage();
  const spy = vi
    .spyOn(process, "resourceUsage")
    .mockImplementation(() => ({ ...usage, involuntaryContextSwitches: Math.min(++reads, 2 * preempted + 1) }));
  onTestFinished(() => spy.mockRestore());

  const params = { text: "x".repeat(size) };
  expect(await call(path, "pane.send_input", params)).toBe("taken");
  await until(() => received.length === connections);
  expect(received.filter(Boolean).map((line) => JSON.parse(line).params)).toEqual([params]);
});
