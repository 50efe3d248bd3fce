/** Each script asks `herdr-loop complete`, so none goes stale. With no answer, the shell completes a file. */
import type { Argument, Command, Option } from "commander";
import { EXIT, print } from "../exit.ts";
import { program } from "../program.ts";

const SCRIPTS = {
  bash: `_herdr_loop() {
  local IFS=$'\\n'
  COMPREPLY=($(herdr-loop complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f1))
}
complete -o default -F _herdr_loop herdr-loop`,
  zsh: `#compdef herdr-loop
_herdr-loop() {
  local -a found
  found=(\${(f)"$(herdr-loop complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found/$'\\t'/:}")
  if (( $#found )); then _describe herdr-loop found; else _files; fi
}
if [[ $funcstack[1] == _herdr-loop ]]; then _herdr-loop; else compdef _herdr-loop herdr-loop; fi`,
  fish: `function __herdr_loop
  set -l typed (commandline -opc)
  set -l current (commandline -ct)
  herdr-loop complete -- $typed[2..] "$current" 2>/dev/null | string match '*'
  or __fish_complete_path "$current"
end
complete -c herdr-loop -f -a '(__herdr_loop)'`,
};

type Candidate = [word: string, about?: string];

export function completions(shell: keyof typeof SCRIPTS): number {
  print(SCRIPTS[shell]);
  return EXIT.ok;
}

export async function complete(words: string[]): Promise<number> {
  const current = words.at(-1) ?? "";
  // bash makes a word of the = in --host=herdr.
  const before = words.slice(0, -1).filter((word) => word !== "=");
  for (const [word, about] of await candidates(before, current))
    if (word.startsWith(current)) print(about ? `${word}\t${about}` : word);
  return EXIT.ok;
}

async function candidates([name, ...rest]: string[], current: string): Promise<Candidate[]> {
  const help = program.createHelp();
  const flags = (command: Command) =>
    help.visibleOptions(command).map((it): Candidate => [it.long ?? "", it.description]);
  if (name === undefined || name === "help") {
    return current.startsWith("-")
      ? flags(program)
      : help.visibleCommands(program).map((it) => [it.name(), it.description()]);
  }
  const command = program.commands.find((it) => it.name() === name);
  if (!command) return [];
  const taker = (word?: string) =>
    command.options.find((it) => it.required && word && [it.long, it.short].includes(word));
  const option = taker(rest.at(-1));
  if (option) return values(option, /<(.*)>/.exec(option.flags)?.[1]);
  if (current.startsWith("-")) return flags(command);
  const given = rest.filter((word, index) => !word.startsWith("-") && !taker(rest[index - 1]));
  const argument = command.registeredArguments[given.length];
  return argument ? values(argument, argument.name()) : [];
}

async function values({ argChoices }: Argument | Option, placeholder: string | undefined): Promise<Candidate[]> {
  if (argChoices) return argChoices.map((choice) => [choice]);
  if (placeholder === "type") return (await import("./define.ts")).TASK_TYPES.map((type) => [type]);
  if (placeholder === "kind")
    return (await import("../../probe/installed.ts")).knownKinds(process.env).map((it) => [it.name]);
  if (placeholder !== "run" && placeholder !== "slot") return [];
  const [{ openJournal, runsHere }, { oneLine }] = await Promise.all([
    import("../../runtime/store.ts"),
    import("../../core/text.ts"),
  ]);
  const { journal } = openJournal();
  const runs = runsHere(journal, process.cwd(), 20);
  if (placeholder === "run") return runs.map((row) => [row.id, oneLine(row.name, 40)]);
  const spec = runs[0] && journal.plan(runs[0].id).spec;
  return spec?.type === "loop" ? spec.slots.map((slot) => [slot.name, slot.kind]) : [];
}
