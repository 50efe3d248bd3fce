import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { GitError, type GitOptions, spawnGit } from "./git.ts";

interface Question {
  lines: string[];
  wanted: number;
  resolve(last: string): void;
  reject(error: Error): void;
}

/** A git command that stays up and answers line by line. An answer takes a twentieth of the time of a new process. */
export class Coprocess {
  readonly #args: string[];
  readonly #options: GitOptions;
  #child: ChildProcessWithoutNullStreams | undefined;
  #question: Question | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(args: string[], options: GitOptions) {
    this.#args = args;
    this.#options = options;
  }

  /** Gives the last of the `wanted` lines that answer. One question goes at a time: git exits at the first error. */
  ask(input: () => string, wanted = 1): Promise<string> {
    const answer = this.#queue.then(
      () =>
        new Promise<string>((resolve, reject) => {
          this.#question = { lines: [], wanted, resolve, reject };
          this.start().stdin.write(input());
        }),
    );
    this.#queue = answer.catch(() => {});
    return answer;
  }

  start(): ChildProcessWithoutNullStreams {
    if (this.#child) return this.#child;
    const child = spawnGit(this.#args, this.#options);
    let [partial, errors] = ["", ""];
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      const lines = (partial + chunk).split("\n");
      partial = lines.pop() ?? "";
      const question = this.#question;
      question?.lines.push(...lines);
      if (question && question.lines.length >= question.wanted) question.resolve(question.lines.at(-1) ?? "");
    });
    child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
      errors = (errors + chunk).slice(-2000);
    });
    const fail = () => {
      if (this.#child !== child) return;
      this.#child = undefined;
      this.#question?.reject(new GitError(`git ${this.#args[0]} failed in ${this.#options.cwd}: ${errors.trim()}`));
    };
    this.#child = child.on("error", fail).on("close", fail);
    return child;
  }

  async close(): Promise<void> {
    await this.#queue;
    this.#child?.stdin.end();
    this.#child = undefined;
  }
}
