const TOKEN = /(?<=^|\s)#.*|\d*[<>]+&?|[;&|()`\n]|(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^\s;&|()<>`"'])+/g;

/** The simple commands of a shell script, as lists of words. It reads only enough to find the files that are run. */
export function simpleCommands(script: string): string[][] {
  const commands: string[][] = [[]];
  // A script's own folder, however it is spelt, becomes one word that a path can start with.
  const text = script.replace(/\\\r?\n/g, " ").replace(/\$\(dirname [^)]*\)|\$\{0%\/\*\}/g, "$$HERE");
  let redirected = false;
  for (const [token] of text.matchAll(TOKEN)) {
    if (token.startsWith("#")) continue;
    if (/^[;&|()`\n]$/.test(token)) commands.push([]);
    else if (!redirected && !/^\d*[<>]/.test(token))
      commands.at(-1)?.push(token.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
    redirected = /^\d*[<>]/.test(token);
  }
  return commands.filter((words) => words.length > 0);
}
