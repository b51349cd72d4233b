/** Which form a control belongs to. */
import { type Element, isTag, type ParentNode } from "domhandler";

const CONTROLS = new Set(["button", "input", "select", "textarea"]);

/**
 * In `<table><form><tr>…`, the parser leaves the form empty, and its controls belong to it all the same. This is kept on
 * the control, since a WeakMap whose value leads back to its key keeps the whole tree until a full collection.
 */
export const OPEN_FORM = Symbol("open form");

type Control = Element & { [OPEN_FORM]?: Element };

export function isControl({ name }: Element): boolean {
  return CONTROLS.has(name);
}

/** For the parser, which knows the form whose end tag is still to come. */
export function noteOpenForm(element: Control, form: Element): void {
  if (isControl(element)) element[OPEN_FORM] = form;
}

export function formOwnerOf(control: Control, byId: (id: string) => Element | undefined): Element | undefined {
  const { form: id } = control.attribs;
  if (id === undefined) return control[OPEN_FORM] ?? closest(control, ({ name }) => name === "form");
  const named = byId(id);
  return named?.name === "form" ? named : undefined;
}

/** The element itself, or its nearest ancestor, that passes the test. */
export function closest(element: Element, test: (candidate: Element) => boolean): Element | undefined {
  for (let node: ParentNode | null = element; node && isTag(node); node = node.parent) if (test(node)) return node;
  return undefined;
}
