import { accessSync, closeSync, constants, existsSync, openSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { DatabaseSyncInstance, StatementSyncInstance } from "@photostructure/sqlite";
import { messageOf, UsageError } from "../system/errors.ts";
import { makePrivateDir } from "../system/files.ts";

/** Each entry takes the journal from the format version that is its index to the next. Entries are only ever added. */
const MIGRATIONS = [
  `CREATE TABLE runs (
     id TEXT PRIMARY KEY, root TEXT NOT NULL, type TEXT NOT NULL, name TEXT NOT NULL, label TEXT, file TEXT NOT NULL,
     repo TEXT NOT NULL, host TEXT NOT NULL, created INTEGER NOT NULL, updated INTEGER NOT NULL,
     status TEXT NOT NULL, reason TEXT, pid INTEGER, started TEXT, socket TEXT, cleaned INTEGER NOT NULL DEFAULT 0);
   CREATE INDEX runs_by_root ON runs (root);
   CREATE INDEX runs_by_repo ON runs (repo) WHERE id = root;
   CREATE INDEX runs_owned ON runs (pid) WHERE pid IS NOT NULL;
   CREATE TABLE plans (run TEXT PRIMARY KEY, plan TEXT NOT NULL);
   CREATE TABLE states (run TEXT PRIMARY KEY, state TEXT NOT NULL);
   CREATE TABLE entries (
     run TEXT NOT NULL, part TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (run, part, key));
   CREATE TABLE events (
     id INTEGER PRIMARY KEY AUTOINCREMENT, root TEXT NOT NULL, run TEXT NOT NULL, at INTEGER NOT NULL,
     input TEXT NOT NULL, effects TEXT, notes TEXT);
   CREATE INDEX events_by_root ON events (root);
   CREATE TABLE groups (pid INTEGER PRIMARY KEY, started TEXT NOT NULL, root TEXT NOT NULL);
   CREATE TABLE permits (
     ticket INTEGER PRIMARY KEY, kind TEXT NOT NULL, run TEXT NOT NULL, slot TEXT NOT NULL,
     pid INTEGER NOT NULL, started TEXT NOT NULL, held INTEGER NOT NULL);
   CREATE TABLE holds (kind TEXT PRIMARY KEY, until INTEGER NOT NULL);`,
];

export const FORMAT_VERSION = MIGRATIONS.length;

/** The journal cannot be used. Nothing has been changed, and the message says what to do. */
export class JournalError extends UsageError {}

const BUSY_MS = 60_000;

type Value = string | number | null;

/** One connection to the journal. Every failure leaves it as a JournalError. */
export class Database {
  readonly path: string;
  readonly #db: DatabaseSyncInstance;
  readonly #statements = new Map<string, StatementSyncInstance>();

  /** A null folder makes a journal in memory. */
  constructor(dir: string | null, { toWrite = false } = {}) {
    this.path = dir === null ? ":memory:" : journalFile(dir);
    this.#db = this.#guard(() => {
      if (dir !== null && !existsSync(this.path)) create(dir, this.path);
      if (dir !== null && toWrite) accessSync(dir, constants.W_OK);
      // Its CommonJS build loads in half the time of its ES module.
      const { DatabaseSync } = createRequire(import.meta.url)(
        "@photostructure/sqlite",
      ) as typeof import("@photostructure/sqlite");
      return new DatabaseSync(this.path, { timeout: BUSY_MS });
    });
    if (this.#version() < FORMAT_VERSION) this.#migrate();
    this.#exec("PRAGMA synchronous = FULL");
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.#guard(() => this.#prepare(sql).get(...values) as Row | undefined);
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#guard(() => this.#prepare(sql).all(...values) as Row[]);
  }

  /** Gives the id of the row that it inserted. */
  run(sql: string, ...values: Value[]): number {
    return Number(this.#guard(() => this.#prepare(sql).run(...values)).lastInsertRowid);
  }

  /** All of `work` is on the disk when this returns, or none of it is. */
  transaction<T>(work: () => T): T {
    this.run("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.run("COMMIT");
      return result;
    } catch (error) {
      if (this.#db.isTransaction) this.run("ROLLBACK");
      throw error;
    }
  }

  /** For what has to outlast this process, but means nothing once the machine has restarted. */
  unsynced(work: () => void): void {
    this.#exec("PRAGMA synchronous = NORMAL");
    try {
      work();
    } finally {
      this.#exec("PRAGMA synchronous = FULL");
    }
  }

  /** Moves the log into the journal's own file, unless somebody is using it, so that the next command has none to read. */
  tidy(): void {
    this.#exec(`PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = ${BUSY_MS}`);
  }

  close(): void {
    this.tidy();
    this.#db.close();
  }

  #version(): number {
    const version = this.get<{ user_version: number }>("PRAGMA user_version")?.user_version ?? 0;
    if (version <= FORMAT_VERSION) return version;
    throw new JournalError(
      `${this.path} has format version ${version}, and this herdr-loop knows only up to ${FORMAT_VERSION}. It was left untouched; upgrade herdr-loop`,
    );
  }

  #migrate(): void {
    // Changing the journal mode does not wait for other processes that are doing the same.
    for (let tries = 1; ; tries++) {
      try {
        this.#exec("PRAGMA journal_mode = WAL");
        break;
      } catch (error) {
        if (tries === 200 || !/locked/.test(messageOf(error))) throw error;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
      }
    }
    this.transaction(() => {
      for (const migration of MIGRATIONS.slice(this.#version())) this.#exec(migration);
      this.#exec(`PRAGMA user_version = ${FORMAT_VERSION}`);
    });
  }

  #exec(sql: string): void {
    this.#guard(() => this.#db.exec(sql));
  }

  #prepare(sql: string): StatementSyncInstance {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #guard<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw new JournalError(explain(this.path, messageOf(error)), { cause: error });
    }
  }
}

export function journalFile(dir: string): string {
  return join(dir, "journal.db");
}

function create(dir: string, path: string): void {
  makePrivateDir(dir);
  // SQLite gives its side files the mode of this one.
  closeSync(openSync(path, "a", 0o600));
  // The state folder may lie inside a repository.
  if (!existsSync(join(dir, ".gitignore")))
    writeFileSync(join(dir, ".gitignore"), "/journal.db*\n/runs/\n/permits\n/.gitignore\n", { mode: 0o600 });
}

function explain(path: string, message: string): string {
  if (/malformed|not a database|corrupt/i.test(message)) {
    return `the journal ${path} is damaged (${message}). It was left as it is, and runs' branches and worktrees do not depend on it. Move it aside to start a new one`;
  }
  if (/full|ENOSPC|EDQUOT|I\/O error/i.test(message)) {
    return `the journal ${path} cannot be written (${message}): the disk may be full. Nothing is lost; free some space, then resume`;
  }
  if (/read-?only|EROFS|EACCES|EPERM|ENOTDIR|EEXIST|unable to open/i.test(message)) {
    return `the journal ${path} cannot be written (${message}). Make its folder writable, or set HERDR_LOOP_STATE_DIR to another`;
  }
  return `the journal ${path} failed: ${message}`;
}
