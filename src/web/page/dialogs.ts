import type { App } from "./app.ts";
import { byId, type Child, h } from "./dom.ts";

export function askToStop(app: App, run: string): void {
  const body = h("p", {}, "Its agents are interrupted. Their work is kept, and the run can be resumed.");
  ask(app, `Stop run ${run}?`, body, "button.danger", "Stop the run", () => app.control({ is: "stop", run }));
}

export function askToSteer(app: App, run: string, slot: string): void {
  const field = h("textarea", { rows: 5, maxlength: 20_000, "aria-label": "Your prompt" }) as HTMLTextAreaElement;
  const send = ask(app, `Steer ${slot}`, field, "button.primary", "Send", () =>
    app.control({ is: "steer", run, slot, text: field.value }),
  );
  field.placeholder = "A prompt of your own. Ctrl+Enter sends it.";
  field.onkeydown = (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    send.click();
  };
}

/** Gives the button that says yes. */
function ask(app: App, question: string, body: Child, button: string, label: string, act: () => void): HTMLElement {
  const dialog = byId("dialog") as HTMLDialogElement;
  const onclick = () => {
    if (app.isOffline) return;
    dialog.close();
    act();
  };
  const yes = h(button, { onclick }, label);
  const no = h("button", { onclick: () => dialog.close() }, "Cancel");
  dialog.replaceChildren(h("div", {}, h("h2", { id: "question" }, question), body, h("div.actions", {}, no, yes)));
  dialog.showModal();
  return yes;
}
