import type { Harness } from "../harness.ts";
import { claudeGrants } from "./grants.ts";
import { claudeHeadless } from "./headless.ts";
import { claudeHooked } from "./hooked.ts";

export const claude: Harness = {
  grantsCommands: true,
  headless: claudeHeadless,
  hooked: claudeHooked,
  plain: (setup) => ({ argv: [...setup.args, ...claudeGrants(setup)] }),
};
