import { node, slot } from "../test/support/toml.ts";
import { ended, inBox, ms, type Row, ratio, timed } from "./measure.ts";

const KINDS = `[sleeper]\ncommand = ["sleep"]\nmax_concurrent = 64
[writer]\ncommand = ["sh", "-c", "echo x > $HERDR_LOOP_RUN.txt"]\nmax_concurrent = 64`;

function run(toml: string): Promise<number> {
  return inBox((box) => timed(async () => ended(await box.cli("run", "graph.toml", "--json"), "done")), {
    "graph.toml": toml,
    "kinds.toml": KINDS,
  });
}

/** Nodes that each write a file, all of which the result merges. */
function wide(count: number, atOnce = 16): string {
  const names = Array.from({ length: count }, (_, index) => `n${index}`);
  return `[graph]\nentry = ${JSON.stringify(names)}\nmax_concurrent = ${atOnce}\n${slot("s", "writer", 'prompt = "Go"')}${names.map((name) => node(name, 'slot = "s"')).join("")}`;
}

export async function benchGraphs(): Promise<Row[]> {
  const chain = [1, 2, 3, 4, 5].map((step) =>
    node(`fast${step}`, `slot = "s"\nvars = { seconds = 1 }${step > 1 ? `\nneeds = ["fast${step - 1}"]` : ""}`),
  );
  const uneven = `[graph]\nentry = ["slow", "fast1"]\n${slot("s", "sleeper", 'prompt = "Go"\nargs = ["{{seconds}}"]')}${node("slow", 'slot = "s"\nvars = { seconds = 5 }')}${chain.join("")}`;
  return [
    ratio("an uneven graph: one node of 5 s beside five of 1 s", await run(uneven), "its critical path", 5000, 1.1),
    ratio("1,000 script nodes, merged", await run(wide(1000)), "100", await run(wide(100)), 12),
    {
      work: "32 worktrees made at once in one repository",
      measured: `all succeed, in ${ms(await run(wide(32, 32)))}`,
      target: "all succeed",
      met: true,
    },
  ];
}
