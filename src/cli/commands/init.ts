import { extname } from "node:path";
import { inert, shellLine } from "../../core/text.ts";
import { HARNESSES } from "../../harnesses/index.ts";
import { loopManifest } from "../../init/manifest.ts";
import { Project } from "../../init/project.ts";
import { schemaLink } from "../../init/schema-link.ts";
import { survey } from "../../init/survey.ts";
import { unknown } from "../../manifest/source.ts";
import { knownKinds, programOf } from "../../probe/installed.ts";
import { installHint } from "../../runtime/preflight.ts";
import { UsageError } from "../../system/errors.ts";
import { findCheckout } from "../../workspace/checkout.ts";
import { EXIT, print } from "../exit.ts";
import { refuseIfThere, writeNew } from "./define.ts";

interface Options {
  test?: string;
  kind?: string;
  reviewer?: string;
  output: string;
}

export class NoTestCommand extends UsageError {}

export async function init({ output, ...options }: Options): Promise<number> {
  if (extname(output).toLowerCase() !== ".toml") throw new UsageError(`${output}: a loop is a .toml file`);
  refuseIfThere(output);
  const cwd = process.cwd();
  const checkout = await findCheckout(cwd);
  if (typeof checkout === "string") throw new UsageError(checkout);
  const { missing, ...agents } = chooseAgents(options);
  const { test, ...found } = await survey(new Project(cwd, checkout.root, process.env), options.test);
  if (!test) throw new NoTestCommand('found no test command here; name one: herdr-loop init --test "make check"');
  writeNew(output, loopManifest({ ...found, ...agents, test, schema: schemaLink("loop", output) }));
  const lines = [
    `wrote ${output}`,
    `  agents  ${agents.kind}${agents.reviewer ? `, reviewed by ${agents.reviewer}` : ""}`,
    `  gate    ${shellLine(test)}`,
    ...(found.setup ?? []).map((argv) => `  setup   ${shellLine(argv)}`),
    ...found.copy.map((path) => `  copy    ${path}`),
    ...[...missing, ...found.warnings].map((warning) => `warning: ${warning}`),
    `next: herdr-loop run${output === "loop.toml" ? "" : ` ${shellLine([output])}`} --var task="what you want done"`,
  ];
  print(inert(lines.join("\n")));
  return EXIT.ok;
}

function chooseAgents(options: Pick<Options, "kind" | "reviewer">) {
  const known = knownKinds(process.env);
  const names = known.map((it) => it.name);
  const installed = known.filter((it) => programOf(it, process.env));
  // A kind of the user's own comes before one that runs only in panes. It may be anything, so it is no reviewer.
  const harnesses = installed.filter((it) => HARNESSES.has(it.name)).map((it) => it.name);
  const kind = options.kind ?? harnesses[0] ?? (installed.find((it) => it.command) ?? installed[0])?.name ?? "claude";
  const reviewer = options.reviewer === "none" ? undefined : (options.reviewer ?? harnesses.find((it) => it !== kind));
  const chosen = [...new Set([kind, reviewer ?? kind])];
  for (const name of chosen) if (!names.includes(name)) throw new UsageError(unknown("kind", name, names));
  const absent = chosen.filter((name) => !installed.some((it) => it.name === name));
  return { kind, reviewer, missing: absent.map((name) => `${name} is not on PATH; ${installHint(name)}`) };
}
