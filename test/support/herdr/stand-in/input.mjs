const ESC = "\x1b";
const PASTE_START = `${ESC}[200~`;
const PASTE_END = `${ESC}[201~`;
const LONE_ESCAPE_MS = 100;
const names = new Map([
  ["\r", "enter"],
  ["\t", "tab"],
  ["\x7f", "backspace"],
  [ESC, "esc"],
  [`${ESC}[A`, "up"],
  [`${ESC}[B`, "down"],
  [`${ESC}[C`, "right"],
  [`${ESC}[D`, "left"],
  [`${ESC}[Z`, "shift+tab"],
]);

/** Returns a function that takes terminal input, cut anywhere, and reports whole pastes and named keys. */
export function decodeInput({ onPaste, onKey }) {
  let pending = "";
  let timer;

  function drain(timedOut) {
    while (pending) {
      if (pending.startsWith(PASTE_START)) {
        const end = pending.indexOf(PASTE_END);
        if (end < 0) return;
        onPaste(pending.slice(PASTE_START.length, end));
        pending = pending.slice(end + PASTE_END.length);
        continue;
      }
      if (!timedOut && pending[0] === ESC && /^(\[[0-?]*)?$/.test(pending.slice(1))) {
        timer = setTimeout(drain, LONE_ESCAPE_MS, true);
        return;
      }
      const [first] = pending;
      const sequence = first === ESC ? ESC + (/^\[[0-?]*[@-~]/.exec(pending.slice(1))?.[0] ?? "") : first;
      pending = pending.slice(sequence.length);
      const key = nameOf(sequence);
      if (key) onKey(key);
    }
  }

  return (chunk) => {
    clearTimeout(timer);
    pending += chunk;
    drain(false);
  };
}

function nameOf(sequence) {
  if (names.has(sequence)) return names.get(sequence);
  if (sequence[0] === ESC) return undefined;
  return sequence < " " ? `ctrl+${String.fromCharCode(sequence.charCodeAt(0) + 96)}` : sequence;
}
