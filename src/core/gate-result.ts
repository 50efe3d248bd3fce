/** Bytes `start` to `end` of a file; without them, all of it. Large text travels through the core as one of these. */
export interface FileRef {
  file: string;
  start?: number;
  end?: number;
}

export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
}

export interface GateResult {
  /** `needs-approval`: nothing failed, but a check has only a description, which a person must judge. */
  status: "passed" | "failed" | "timed-out" | "cannot-start" | "needs-approval";
  /** One line that says what happened, such as "exit 1: 2 of 40 tests failed". It quotes none of the output. */
  summary: string;
  exitCode: number | null;
  durationMs: number;
  /** The path of the whole output. */
  log: string;
  stdout: FileRef;
  stderr: FileRef;
  /** The digest for `{{failures}}`. */
  failures: FileRef;
  /** Equal for two failures that differ only in their timings. */
  fingerprint: string;
  tests?: TestCounts;
  /** Screenshots and their differences from the baseline. */
  images?: string[];
  /** Set when the tree passed as it is, but not on the original tests: the files to blame, and the path of their diff. */
  weakened?: { files: string[]; diff: string };
}
