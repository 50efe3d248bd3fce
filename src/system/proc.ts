/** Linux's table of processes. */
import { readdirSync, readFileSync } from "node:fs";

export function allPids(): number[] {
  return readdirSync("/proc").map(Number).filter(Number.isInteger);
}

/** Undefined for a process that has exited, whether or not it has been reaped. */
export function statOf(pid: number): { group: number; startTicks: string } | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? undefined : { group: Number(fields[2]), startTicks: fields[19] ?? "" };
  } catch {
    return undefined;
  }
}
