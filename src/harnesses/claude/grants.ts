import { nameable } from "../args.ts";
import type { Setup } from "../harness.ts";

/** Rules that add to the user's own, and leave the permission mode alone. A rule's absolute path starts with `//`. */
export function claudeGrants({ root, handoff, shared, commands }: Setup): string[] {
  const rule = (path: string) => `/${path.replace(/^([A-Za-z]):/, "/$1").replaceAll("\\", "/")}`;
  return [
    "--allowedTools",
    `Edit(${rule(root)}/**)`,
    `Edit(${rule(handoff)})`,
    `Read(${rule(shared)}/**)`,
    ...nameable(commands).map((command) => `Bash(${command})`),
  ];
}
