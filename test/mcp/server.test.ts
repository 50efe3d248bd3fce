import { spawn } from "node:child_process";
import { once } from "node:events";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { hasHarnesses } from "../support/harness-home.ts";
import { type Box, CLI, sandbox, until, withModel } from "../support/index.ts";
import { solo } from "../support/toml.ts";

const TASK = { kind: "worker", prompt: "Go", success_criteria: [{ type: "file_exists", path: "done.txt" }] };

async function connect(box: Box) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], cwd: box.repo, env: box.env }),
  );
  onTestFinished(() => client.close());
  const call = async (name: string, input: Record<string, unknown>) =>
    (await client.callTool({ name, arguments: input })).structuredContent as Record<string, unknown>;
  return { client, call };
}

test("has four typed tools, and runs an inline task with progress", async () => {
  const { client } = await connect(sandbox().agent("worker", "sleep 0.2; [ $TURN = 1 ] || echo > done.txt"));
  const { tools } = await client.listTools();
  expect(tools.map((tool) => [tool.name, tool.outputSchema?.type])).toEqual(
    ["run_task", "check_task", "list_tasks", "stop_task"].map((name) => [name, "object"]),
  );
  const progress: string[] = [];
  const result = await client.callTool(
    { name: "run_task", arguments: { task: TASK, wait_seconds: 60 } },
    { onprogress: ({ message }) => progress.push(`${message}`) },
  );
  expect(result.structuredContent).toMatchObject({
    state: "succeeded",
    ok: true,
    checked: true,
    slots: { agent: { turns: 2 } },
  });
  expect(progress.join("\n")).toContain("agent ends turn 1");
});

test("a run answers at once and outlives its client, and another client can wait for it", async () => {
  const box = sandbox({ "loop.toml": solo().replace("Do the work", "{{what}}") }).agent("worker", "await go");
  const first = await connect(box);
  const { id, state } = await first.call("run_task", { path: "loop.toml", vars: { what: "Mend it" } });
  expect(state).toBe("running");
  await first.client.close();
  const { call } = await connect(box);
  expect(await call("check_task", { id, wait_seconds: 0.2 })).toMatchObject({ state: "running" });
  box.release("go");
  expect(await call("check_task", { id, wait_seconds: 60 })).toMatchObject({
    id,
    state: "succeeded",
    branch: expect.any(String),
  });
  expect(await call("list_tasks", { limit: 5 })).toMatchObject({ tasks: [{ id, state: "succeeded" }] });
  expect(box.prompt("impl", 1)).toContain("Mend it");
});

test("stop_task stops a run", async () => {
  const box = sandbox().agent("worker", "await go");
  const { call } = await connect(box);
  const { id } = await call("run_task", { task: TASK });
  await until(() => box.lines("turns").length > 0);
  expect(await call("stop_task", { id })).toMatchObject({ state: "interrupted", reason: "loop:stopped" });
});

test("bad input is a tool error that names the cause", async () => {
  const { client } = await connect(sandbox().agent("worker", "true"));
  const refusal = async (name: string, input: Record<string, unknown>) => {
    const { isError, content } = await client.callTool({ name, arguments: input });
    return isError && JSON.stringify(content);
  };
  expect(await refusal("run_task", { task: { ...TASK, max_retrys: 1 } })).toContain("max_retries");
  expect(await refusal("run_task", {})).toContain("exactly one of task and path");
  expect(await refusal("run_task", { task: TASK, cwd: "nowhere" })).toContain("is not a folder");
  expect(await refusal("check_task", { id: "zz" })).toContain("no run starts with");
});

test.skipIf(!hasHarnesses)("the real claude runs a task through it, with another claude as the agent", async () => {
  const box = sandbox();
  const model = await withModel(box, ({ slot }) =>
    slot === "agent"
      ? [{ write: "done.txt", content: "x" }]
      : [{ tool: "mcp__loop__run_task", input: { task: { ...TASK, kind: "claude" }, wait_seconds: 60 } }],
  );
  const config = JSON.stringify({ mcpServers: { loop: { command: process.execPath, args: [CLI, "mcp"] } } });
  const claude = spawn("claude", ["-p", "Delegate", "--mcp-config", config, "--allowedTools", "mcp__loop__run_task"], {
    cwd: box.repo,
    env: box.env,
    stdio: "ignore",
  });
  await once(claude, "exit");
  expect(model.requests.at(-1)?.results[0]).toContain('"state":"succeeded"');
  expect(box.read("done.txt")).toBe("x");
});
