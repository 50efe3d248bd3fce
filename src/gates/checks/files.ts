import { statSync } from "node:fs";
import { resolve } from "node:path";
import { plural } from "../../core/text.ts";
import { ifExists } from "../../system/files.ts";
import { eachLine, texts } from "../read.ts";
import { type CheckContext, type CheckOf, type Finding, failed, passed } from "./finding.ts";

export async function checkFile({ path, contains }: CheckOf<"file_exists">, context: CheckContext): Promise<Finding> {
  const file = resolve(context.cwd, path);
  const stats = ifExists(() => statSync(file));
  if (!stats) return failed(`${path} does not exist`);
  if (contains === undefined) return passed(`${path} exists`);
  if (!stats.isFile()) return failed(`${path} is not a regular file`);
  const wanted = contains.replaceAll("\r\n", "\n");
  let window = "";
  for await (const text of texts({ file }, context.signal)) {
    window = (window.slice(-wanted.length - 1) + text).replaceAll("\r\n", "\n");
    if (window.includes(wanted)) break;
  }
  return window.includes(wanted)
    ? passed(`${path} contains the text`)
    : failed(`${path} does not contain ${JSON.stringify(contains)}`);
}

/** A line of `=` alone is left out: it also underlines headings. */
const MARKER = /^(?:<{7}|>{7}|\|{7})(?: |$)/;

export async function checkMerged({ paths }: CheckOf<"merged">, { cwd, signal }: CheckContext): Promise<Finding> {
  const places: string[] = [];
  for (const path of paths) {
    const file = resolve(cwd, path);
    if (!ifExists(() => statSync(file))?.isFile()) continue;
    const markers: number[] = [];
    let number = 0;
    const visit = (line: string) => {
      number++;
      if (markers.length < 20 && MARKER.test(line)) markers.push(number);
    };
    await eachLine({ file }, visit, { signal });
    if (markers.length > 0) places.push(`${path}: lines ${markers.join(", ")}`);
  }
  if (places.length === 0) return passed("no conflict markers");
  return failed(`conflict markers remain in ${plural(places.length, "file")}`, places.join("\n"));
}
