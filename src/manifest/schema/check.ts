import * as z from "zod";
import { messageOf } from "../../system/errors.ts";
import { argv, table, text } from "./common.ts";

const command = z.union([text, argv], "must be a shell line or a list of words");
const fraction = z
  .number()
  .min(0, "must be a fraction from 0 to 1")
  .max(1, "must be a fraction from 0 to 1, such as 0.95");
const url = z.string().regex(/^(https?:\/\/\S|\{\{)/i, "must start with http:// or https://");
const serve = argv.optional();

const pattern = text.superRefine((source, context) => {
  try {
    new RegExp(source, "m");
  } catch (error) {
    context.addIssue({
      code: "custom",
      message: `is not a valid regular expression (${messageOf(error).split(": ").at(-1)})`,
    });
  }
});

export const check = z.discriminatedUnion("type", [
  table({ type: z.literal("build_succeeds"), command, serve }),
  table({
    type: z.literal("test_passes"),
    command,
    min_pass_rate: fraction.default(1),
    report: text.optional(),
    serve,
  }),
  table({
    type: z.literal("http_status"),
    url,
    status: z.int().min(100, "must be an HTTP status").max(599, "must be an HTTP status").default(200),
    body_contains: text.optional(),
    body_not_contains: text.optional(),
    serve,
  }),
  table({
    type: z.literal("grep_output"),
    pattern,
    source: z.enum(["stdout", "stderr", "transcript"]).default("stdout"),
    should_match: z.boolean().default(true),
  }),
  table({ type: z.literal("file_exists"), path: text, contains: text.optional() }),
  table({
    type: z.literal("screenshot"),
    url,
    selector: text.optional(),
    text: text.optional(),
    baseline: text.optional(),
    tolerance: fraction.default(0.001),
    description: text.optional(),
    serve,
  }).refine(
    (shot) => shot.selector ?? shot.text ?? shot.baseline ?? shot.description,
    "needs a selector, text, baseline or description: a page that merely loads is no pass",
  ),
]);
