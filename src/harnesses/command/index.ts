import { at, stringAt } from "../../system/json.ts";
import { packageFile } from "../../system/package.ts";
import type { Hooked, Reader } from "../harness.ts";
import { exitSignals } from "./turn.ts";

export function commandReader(dir: string): Reader {
  return (line) => {
    if (at(line, "ready")) return [{ is: "ready" }];
    if (at(line, "aborted")) return [{ is: "aborted" }];
    if (at(line, "received") !== undefined) return [{ is: "received", delivery: stringAt(line, "received") ?? null }];
    return exitSignals(line, dir);
  };
}

export function commandHooked(dir: string): Hooked {
  return {
    reports: { cost: false, tokens: false },
    announcesReady: true,
    launch: ({ kind, args, feed, shared }, _session, prompt = "") => ({
      argv: [
        process.execPath,
        packageFile("dist", "command-pane.js"),
        dir,
        feed,
        shared,
        prompt,
        ...(kind.command ?? []),
        ...args,
      ],
    }),
    reader: () => commandReader(dir),
  };
}
