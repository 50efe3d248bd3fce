/** Short ways to write the manifests of tests. */

export const slot = (name: string, kind: string, more = "") =>
  `[[slot]]\nname = "${name}"\nkind = "${kind}"\n${more}\n`;

export const eq = (field: string, value: string) => `{ op = "eq", field = "${field}", value = "${value}" }`;

export const rule = (when: string, then: string, more = "") => `[[rule]]\nwhen = ${when}\nthen = ${then}\n${more}\n`;

export const prompt = (to: string, text = "Again") => `{ prompt = { slot = "${to}", text = ${JSON.stringify(text)} } }`;

export const finish = (reason = "done") => `{ finish = "${reason}" }`;

export const sh = (line: string) => JSON.stringify(["sh", "-c", line]);

export const gate = (line: string, onSuccess = finish(), onFailure?: string, more = "") =>
  `{ run = ${sh(line)}, on_success = ${onSuccess}${onFailure ? `, on_failure = ${onFailure}` : ""}${more && `, ${more}`} }`;

/** One slot, `impl`, of the kind `worker`, whose every turn leads to `then`. */
export const solo = (then = finish(), settings = "max_iterations = 6", more = "") =>
  `[loop]\n${settings}\n${slot("impl", "worker", `prompt = "Do the work"\n${more}`)}${rule(eq("slot", "impl"), then)}`;

/** `impl` works, `review` gives a verdict, and a clean one leads to `then`. */
export const reviewed = (then = finish(), settings = "max_iterations = 12") =>
  `[loop]\n${settings}\n${slot("impl", "worker", 'prompt = "Do the work"')}${slot("review", "reviewer")}
${rule(eq("slot", "impl"), prompt("review", "Review {{impl.handoff}}"))}
${rule(eq("review.handoff.verdict", "changes"), prompt("impl", "Address {{review.handoff}}"))}
${rule(eq("review.handoff.verdict", "clean"), then)}`;

export const node = (name: string, more: string) => `[[node]]\nname = "${name}"\n${more}\n`;

export const edge = (from: string, to: string, when?: string) =>
  `[[edge]]\nfrom = "${from}"\n${when ? `when = ${when}\n` : ""}then = { activate = "${to}" }\n`;
