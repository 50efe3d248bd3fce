import { commandHooked } from "../../harnesses/command/index.ts";
import type { Hooked, Setup } from "../../harnesses/harness.ts";
import { harnessOf } from "../../harnesses/index.ts";
import type { Host, Route } from "../host.ts";
import { DirectDriver } from "./direct.ts";
import { Link, type LinkOptions } from "./link.ts";
import { PlainDriver } from "./plain.ts";

export function herdrHost(options: LinkOptions): Host {
  const link = new Link(options);
  const direct = (hooked: (setup: Pick<Setup, "dir">) => Hooked): Route => ({
    path: "direct",
    reports: hooked({ dir: "" }).reports,
    launch: (setup) => hooked(setup).launch(setup, null, undefined),
    reader: (setup) => hooked(setup).reader(),
    drive: (setup, tracker) => new DirectDriver(setup, tracker, link, hooked(setup)),
  });
  return {
    name: "herdr",
    route(kind) {
      if (kind.command) return direct(({ dir }) => commandHooked(dir));
      const { hooked, plain = ({ args }: Setup) => ({ argv: args }) } = harnessOf(kind);
      if (hooked && kind.startupKeys.length === 0) return direct(() => hooked);
      return {
        path: "plain",
        reports: { cost: false, tokens: false },
        launch: (setup) => ({ ...plain(setup), argv: [kind.program, ...plain(setup).argv] }),
        reader: () => () => [],
        drive: (setup, tracker, worked) => new PlainDriver(setup, tracker, link, plain(setup), worked),
      };
    },
    close: () => link.close(),
  };
}
