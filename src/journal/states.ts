/** A run's state in the journal. Each entry of its large tables is a row, so that a commit writes only what changed. */
import type { Database } from "./database.ts";

const TABLES = ["slots", "places", "nodes", "pending"] as const;

export type Stored = { run: string } & Partial<Record<(typeof TABLES)[number], Record<string, unknown>>>;

/** Call it inside a transaction. `before` is what the journal holds: an entry that `state` shares with it is left alone. */
export function writeState(db: Database, state: Stored, before?: Stored): void {
  const { run } = state;
  const rest = { ...state };
  if (!before) db.run("DELETE FROM entries WHERE run = ?", run);
  for (const part of TABLES) {
    const [now, was = {}] = [state[part], before?.[part]];
    if (!now) continue;
    rest[part] = {};
    for (const key in was)
      if (!(key in now)) db.run("DELETE FROM entries WHERE run = ? AND part = ? AND key = ?", run, part, key);
    for (const key in now) {
      if (now[key] === was[key]) continue;
      const sql = "INSERT INTO entries VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value";
      db.run(sql, run, part, key, JSON.stringify(now[key]));
    }
  }
  db.run(
    "INSERT INTO states VALUES (?, ?) ON CONFLICT DO UPDATE SET state = excluded.state",
    run,
    JSON.stringify(rest),
  );
}

/** One statement, so that it sees one commit. Entries keep the order in which they were added. */
export function readState<State>(db: Database, run: string): State {
  const [top, ...entries] = db.all<{ part: string; key: string; value: string }>(
    `SELECT 0 AS place, '' AS part, '' AS key, state AS value FROM states WHERE run = ?
     UNION ALL SELECT rowid, part, key, value FROM entries WHERE run = ? ORDER BY place`,
    run,
    run,
  );
  const state = JSON.parse(top?.value ?? "null");
  for (const { part, key, value } of entries) state[part][key] = JSON.parse(value);
  return state;
}
