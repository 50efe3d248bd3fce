import type { Sdk } from "../sdk.ts";
import { connect } from "./link.ts";
import { serve } from "./serve.ts";

export const sdk: Sdk = { connect, serve };
