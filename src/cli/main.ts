#!/usr/bin/env node
/** The command line. Each command's code is loaded only when it runs. */
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { version } from "../../package.json";
import { EXIT, reportError } from "./exit.ts";

type Handler = (...args: never[]) => number | Promise<number>;

const program = new Command("herdr-loop")
  .description("Runs coding agents in a loop, in herdr panes or headless, until a machine check passes")
  .version(version)
  .exitOverride();

function command<Name extends string>(
  usage: string,
  about: string,
  load: () => Promise<Record<Name, Handler>>,
  name: Name,
  hidden = false,
): Command {
  return program
    .command(usage, { hidden })
    .description(about)
    .action(async (...args: unknown[]) => {
      process.exitCode = await (await load())[name](...(args as never[]));
    });
}

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(text);
}

const json = () => new Option("--json", "print one JSON value on stdout");

function withManifestOptions(target: Command): Command {
  return target
    .option("--var <name=value>", "set a variable (repeatable)", (pair, pairs: string[] = []) => [...pairs, pair])
    .option("--kinds <file>", "a kinds.toml that overrides all others");
}

function withProgressOptions(target: Command): Command {
  return target
    .addOption(json())
    .option("--verbose", "also show each rule's values, and the output of turns and gates")
    .option("--detach", "carry on in the background")
    .addOption(
      new Option("--log-level <level>", "how much goes to stderr").choices(["debug", "info", "warn", "error"]),
    );
}

const start = () => import("./commands/run.ts");
const read = () => import("./commands/read.ts");
const control = () => import("./commands/control.ts");

for (const target of [
  command("run [file]", "run a loop, graph, task or pipeline (default: loop.toml)", start, "run"),
  command("graph <file>", "run a graph", start, "run"),
]) {
  withProgressOptions(withManifestOptions(target))
    .addOption(
      new Option("--host <host>", "where the agents run (default: auto)").choices(["auto", "herdr", "headless"]),
    )
    .option("--teardown", "at the end, close the run's panes and remove the worktrees whose work is on a branch")
    .option("--dry-run", "show what would be run, and start nothing")
    .option("--mermaid", "print a graph as a Mermaid flowchart, and start nothing")
    .option(
      "--reconcile-interval <time>",
      "how often to check herdr's panes, in seconds or as a duration (default: 2s)",
    );
}
withManifestOptions(
  command(
    "validate [files...]",
    "report every error in the files (default: loop.toml)",
    () => import("./commands/validate.ts"),
    "validate",
  ),
);
command(
  "demo",
  "run a whole loop on a scratch repository, with scripted agents",
  () => import("./commands/demo.ts"),
  "demo",
)
  .addOption(json())
  .addOption(
    new Option("--host <host>", "where the agents run (default: panes when inside herdr)").choices([
      "auto",
      "herdr",
      "headless",
    ]),
  );
command(
  "define <type>",
  "write a task file: build, test, http or custom",
  () => import("./commands/define.ts"),
  "define",
).option("-o, --output <file>", "where to write it, as YAML or JSON (default: stdout)");

command("status [run]", "show where a run stands", read, "status").addOption(json());
command("history", "list this repository's runs, newest first", read, "history")
  .option("-n, --limit <count>", "how many", count, 20)
  .option("--all", "those of every repository")
  .addOption(json());
command(
  "logs [run]",
  "print what happened, with the output of turns and gates",
  () => import("./commands/logs.ts"),
  "logs",
)
  .option("-f, --follow", "keep printing while the run is live")
  .addOption(json());
command(
  "explain [run]",
  "show, turn by turn, which rules held and what each gate saw",
  () => import("./commands/explain.ts"),
  "explain",
).addOption(json());

command("stop [run]", "stop a run and its agents; it can be resumed", control, "stop").addOption(json());
command("pause [run]", "let the turns under way finish, and start nothing new", control, "pause").addOption(json());
withProgressOptions(
  command("resume [run]", "carry a run on, and try again what was escalated", control, "resume"),
).option("--now", "do not wait for a usage limit or a backoff");
withProgressOptions(
  command("approve [run]", "answer the question that a run is waiting on", control, "approve"),
).option("--reject", "answer no");
command("steer <slot> <text>", "send a slot a prompt of your own", control, "steer")
  .option("--run <run>", "the run, if several are live")
  .addOption(json());
withProgressOptions(
  command(
    "land [run]",
    "merge a run's work into its branch, once the gate passes on the merge",
    () => import("./commands/land.ts"),
    "land",
  ),
).option("--into <branch>", "the branch to move (default: the one that the run started on)");
command(
  "clean [run]",
  "remove old runs' logs, and worktrees whose work is on a branch",
  () => import("./commands/clean.ts"),
  "clean",
)
  .option("--older-than <time>", "without a run: clean those that ended this long ago", "7d")
  .option("--all", "without a run: clean every run that has ended")
  .addOption(json());
command(
  "mcp",
  "serve run_task, check_task, list_tasks and stop_task on stdio",
  () => import("../mcp/server.ts"),
  "serveMcp",
);
command("daemon <run> [command]", "take over a run from the process that started this one", control, "daemon", true);

// A reader that has gone, such as `head` or a closed terminal, must not end a run.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

program.parseAsync().then(leave, (error: unknown) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  else process.exitCode = reportError(error, process.argv.includes("--json"));
  leave();
});

/** Exits once the output has been written, whatever timers or sockets are left. */
function leave(): void {
  process.stdout.write("", () => process.stderr.write("", () => process.exit()));
}
