import { randomBytes } from "node:crypto";
import { type Job, type Launch, startJob } from "./job.ts";
import { Screen } from "./screen.ts";

export const SHELL = "/bin/sh";

/** A screen, the pane's own process, and at most one job that `agent.start` put in front of a shell. */
export class Terminal {
  readonly id = `term_${randomBytes(7).toString("hex")}`;
  readonly screen = new Screen();
  readonly launch: Launch;
  readonly root: Job;
  readonly #jobs: Job[] = [];
  #front?: Job;
  onOutput = () => {};

  /** Throws if the program cannot be started. */
  constructor(launch: Launch) {
    this.launch = launch;
    const root = this.#start(launch.argv);
    if (!root) throw new Error(`cannot start ${launch.argv[0]}`);
    this.root = root;
  }

  get foreground(): Job {
    return this.#front ?? this.root;
  }

  get atShellPrompt(): boolean {
    return !this.#front && this.launch.argv.length === 1 && /(^|\/)(ba|z|da)?sh$/.test(this.launch.argv[0] ?? "");
  }

  /** Stands for typing a command at the shell, which has no job control on pipes. */
  runInShell(argv: string[]): void {
    this.#front = this.#start(argv);
    if (!this.#front) this.screen.write(`${SHELL}: ${argv[0]}: not found\n`);
    this.#front?.exited.then(() => {
      this.#front = undefined;
    });
  }

  write(bytes: string): void {
    this.foreground.write(this.atShellPrompt ? bytes.replaceAll("\r", "\n") : bytes);
  }

  /** Like herdr, leaves the text as it is: an end-of-paste marker inside it ends the paste. */
  asPaste(text: string): string {
    return text && this.screen.bracketedPaste ? `\x1b[200~${text}\x1b[201~` : text;
  }

  async close(): Promise<void> {
    await Promise.all(this.#jobs.map((job) => job.end()));
  }

  #start(argv: string[]): Job | undefined {
    const job = startJob({ ...this.launch, argv }, (text) => {
      this.screen.write(text);
      this.onOutput();
    });
    if (job) this.#jobs.push(job);
    return job;
  }
}
