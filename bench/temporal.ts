/** Four workers against one, on a real Temporal server, with agents that mostly wait. */
import { Cluster, canRun } from "../test/temporal/cluster.ts";

const NODES = 8;
const TURN_SECONDS = 8;
const TARGET = 3.5;

const AGENT = `sleep ${TURN_SECONDS}; echo done > "$HERDR_LOOP_RUN.txt"`;
const GRAPH = `[[slot]]\nname = "waiter"\nkind = "fake"\nprompt = "Do {{item}}"
[[node]]\nname = "all"\nslot = "waiter"\nfor_each = ${JSON.stringify(Array.from({ length: NODES }, (_, index) => index))}\n`;

import type { Row } from "./measure.ts";

export async function benchTemporal(): Promise<Row[]> {
  const work = `Temporal: ${NODES} nodes of ${TURN_SECONDS} s, four workers against one, a node each at a time`;
  if (!canRun) return [{ work, measured: "skipped: it needs TEMPORAL_BIN and Temporal's SDK" }];
  const cluster = new Cluster();
  const addWorkers = (...names: string[]) =>
    Promise.all(names.map((name) => cluster.worker(name, AGENT, ["--nodes", "1"])));
  /** From the workflow's first step to its result, which takes in every push and the merge. */
  async function seconds(): Promise<number> {
    const box = cluster.machine("submitter", AGENT, { "graph.toml": GRAPH });
    const { json, stderr } = await box.cli("run", "graph.toml", "--json", ...cluster.flags);
    if (json.fileCount !== NODES) throw new Error(`the benchmark's graph did not finish:\n${stderr}`);
    return (Date.parse(json.updated) - Date.parse(json.started)) / 1000;
  }
  try {
    await cluster.startServer();
    await addWorkers("a");
    const one = await seconds();
    await addWorkers("b", "c", "d");
    const four = await seconds();
    return [
      {
        work,
        measured: `${(one / four).toFixed(2)} times the throughput`,
        beside: `${four.toFixed(1)} s against ${one.toFixed(1)} s`,
        target: `at least ${TARGET} times`,
        met: one / four >= TARGET,
      },
    ];
  } finally {
    await cluster.dispose();
  }
}
