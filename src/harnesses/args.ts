/** Takes every use of a flag that has a value out of the user's arguments. */
export function takeFlag(args: string[], ...names: string[]): { values: string[]; rest: string[] } {
  const values: string[] = [];
  const rest: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    const joined = names.find((name) => arg.startsWith(`${name}=`));
    if (joined) values.push(arg.slice(joined.length + 1));
    else if (names.includes(arg)) values.push(args[++index] ?? "");
    else rest.push(arg);
  }
  return { values, rest };
}

/** The commands that a permission rule can name exactly: its syntax has no escape for these characters. */
export function nameable(commands: string[]): string[] {
  return commands.filter((command) => !/[()*\n]/.test(command));
}
