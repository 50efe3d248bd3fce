import { readSync } from "node:fs";

const chunk = Buffer.allocUnsafe(256 * 1024);

/** Reads the whole lines of a file that is still growing, each once. */
export class LineReader {
  /** Where the first line that has not been given out starts. */
  offset: number;
  #partial: Buffer[] = [];
  #read: number;

  constructor(offset = 0) {
    this.offset = offset;
    this.#read = offset;
  }

  /** The lines that the next stretch of the file completes, with their offsets; undefined at its end. */
  next(fd: number): { text: string; offset: number }[] | undefined {
    const data = chunk.subarray(0, readSync(fd, chunk, 0, chunk.length, this.#read));
    if (data.length === 0) return undefined;
    const lines = [];
    let start = 0;
    for (let end = data.indexOf(10); end >= 0; end = data.indexOf(10, start)) {
      const text = Buffer.concat([...this.#partial.splice(0), data.subarray(start, end)]).toString();
      if (text) lines.push({ text, offset: this.offset });
      start = end + 1;
      this.offset = this.#read + start;
    }
    if (start < data.length) this.#partial.push(Buffer.from(data.subarray(start)));
    this.#read += data.length;
    return lines;
  }
}
