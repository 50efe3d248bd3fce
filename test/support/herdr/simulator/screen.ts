export const ROWS = 39;
export const COLUMNS = 93;
const SCROLLBACK = 1000;
const ESC = "\x1b";
const BEL = "\x07";
const csi = /^\[([0-?]*)[ -/]*([@-~])/;
const osc = new RegExp(`^\\](\\d*);?(.*?)(?:${BEL}|${ESC}\\\\)`, "s");
const unfinished = /^(\[[0-?]*[ -/]*|\].*)?$/s;

/** Enough of a terminal for line-oriented programs: text, wrapping, cursor moves, erasing, title and paste mode. */
export class Screen {
  title = "";
  /** The title that detection sees, which recognising an agent may wipe. */
  detectionTitle = "";
  bracketedPaste = false;
  #rows: string[][] = [];
  #row = 0;
  #column = 0;
  #pending = "";

  write(chunk: string): void {
    let rest = this.#pending + chunk;
    this.#pending = "";
    for (let at = rest.indexOf(ESC); at >= 0; at = rest.indexOf(ESC)) {
      this.#print(rest.slice(0, at));
      rest = rest.slice(at + 1);
      const control = csi.exec(rest);
      const command = osc.exec(rest);
      if (control) this.#control(control[1] ?? "", control[2] ?? "");
      else if (command?.[1] === "0" || command?.[1] === "2") this.title = this.detectionTitle = command[2] ?? "";
      else if (!command && unfinished.test(rest)) {
        this.#pending = ESC + rest;
        return;
      }
      rest = rest.slice((control ?? command)?.[0].length ?? 1);
    }
    this.#print(rest);
  }

  /** The visible rows, or those and the scrollback, without trailing blanks. */
  lines(region: "visible" | "all" = "visible"): string[] {
    const rows = Array.from(this.#rows, (cells = []) => Array.from(cells, (cell = " ") => cell).join(""));
    const lines = rows.slice(region === "all" ? 0 : this.#top).map((line) => line.trimEnd());
    return lines.slice(0, lines.findLastIndex(Boolean) + 1);
  }

  get #top(): number {
    return Math.max(0, this.#rows.length - ROWS);
  }

  get #cells(): string[] {
    const cells = this.#rows[this.#row] ?? [];
    this.#rows[this.#row] = cells;
    return cells;
  }

  #print(text: string): void {
    for (const character of text) {
      if (character === "\r") this.#column = 0;
      else if (character === "\n") this.#newLine();
      else if (character >= " ") {
        if (this.#column >= COLUMNS) this.#newLine();
        this.#cells[this.#column++] = character;
      }
    }
  }

  // A pty turns LF into CR LF; a pipe leaves that to the screen.
  #newLine(): void {
    this.#column = 0;
    if (this.#row < SCROLLBACK) this.#row++;
    else this.#rows.shift();
    this.#rows[this.#row] ??= [];
  }

  #control(parameters: string, final: string): void {
    const [first = 0, second = 0] = parameters.split(";").map(Number);
    if (parameters === "?2004") this.bracketedPaste = final === "h";
    else if (final === "H") {
      this.#row = this.#top + Math.max(first - 1, 0);
      this.#column = Math.max(second - 1, 0);
    } else if (final === "K") this.#cells.splice(first === 2 ? 0 : this.#column);
    else if (final === "J") {
      if (first === 0) this.#cells.splice(this.#column);
      for (let row = first === 0 ? this.#row + 1 : this.#top; row < this.#rows.length; row++) this.#rows[row] = [];
    }
  }
}
