import type { Harness } from "../harness.ts";
import { codexHeadless } from "./headless.ts";
import { codexHooked } from "./hooked.ts";
import { codexArgs } from "./settings.ts";

export const codex: Harness = {
  headless: codexHeadless,
  hooked: codexHooked,
  plain: (setup) => ({ argv: codexArgs(setup) }),
};
