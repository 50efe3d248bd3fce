/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
/** Building and updating the page. A string only ever becomes a text node or an attribute's value. */

export type Child = Node | string | false | null | undefined | Child[];

const HANDLERS = ["onclick", "oninput", "onkeydown"] as const;

type Props = Partial<Pick<GlobalEventHandlers, (typeof HANDLERS)[number]>> & Record<string, unknown>;

/** `spec` is a tag and its classes, as in `button.primary`. */
export function h(spec: string, props: Props = {}, ...children: Child[]): HTMLElement {
  return make("http://www.w3.org/1999/xhtml", spec, props, children) as HTMLElement;
}

export function svg(spec: string, props: Props = {}, ...children: Child[]): Element {
  return make("http://www.w3.org/2000/svg", spec, props, children);
}

export function byId(id: string): HTMLElement {
  return document.getElementById(id) as HTMLElement;
}

/**
 * Makes `parent` hold `children`, keeping the nodes that it has where it can, so that focus, selection, scrolling and a
 * click in progress all outlast an update. Elements with a `data-key` are matched by it, and the rest in order.
 */
export function patch(parent: Node, ...children: Child[]): void {
  const spare = new Map<string, ChildNode[]>();
  for (const node of parent.childNodes) spare.set(kindOf(node), [...(spare.get(kindOf(node)) ?? []), node]);
  const wanted = nodesOf(children).map((node) => update(spare.get(kindOf(node))?.shift(), node));
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** A list is one stop for Tab, and the arrows move within it. Its current item has `tabindex` 0. */
export function arrowKeys(event: KeyboardEvent): void {
  const items = [...(event.currentTarget as Element).querySelectorAll<HTMLElement>("button")];
  const at = items.indexOf(event.target as HTMLElement);
  const targets = { ArrowDown: at + 1, ArrowRight: at + 1, ArrowUp: at - 1, ArrowLeft: at - 1, Home: 0 };
  const item = items[{ ...targets, End: items.length - 1 }[event.key] ?? -1];
  if (!item) return;
  event.preventDefault();
  item.focus();
}

function make(namespace: string, spec: string, props: Props, children: Child[]): Element {
  const [tag = "", ...classes] = spec.split(".");
  const element = document.createElementNS(namespace, tag);
  if (classes.length > 0) element.setAttribute("class", classes.join(" "));
  for (const [name, value] of Object.entries(props)) {
    if (typeof value === "function") Reflect.set(element, name, value);
    else if (value !== undefined && value !== null) element.setAttribute(name, String(value));
  }
  for (const node of nodesOf(children)) element.append(node);
  return element;
}

function nodesOf(children: Child[]): Node[] {
  return children.flatMap((child) =>
    Array.isArray(child) ? nodesOf(child) : !child ? [] : typeof child === "string" ? new Text(child) : child,
  );
}

function kindOf(node: Node): string {
  return `${node.nodeName} ${(node instanceof Element && node.getAttribute("data-key")) || ""}`;
}

function update(old: Node | undefined, fresh: Node): Node {
  if (!old) return fresh;
  if (old instanceof Element && fresh instanceof Element) {
    for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    for (const name of HANDLERS) Reflect.set(old, name, Reflect.get(fresh, name));
    if (!fresh.hasAttribute("data-fixed")) patch(old, [...fresh.childNodes]);
  } else if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  return old;
}
