import { FRAME_MARK } from "../../model/rendering.ts";

/**
 * Code for the page, which gives its HTML with all that a person sees. An open shadow root becomes a declarative one,
 * and the content of a frame of the same origin follows its element. The copy is made in a document with no window,
 * where nothing loads or runs.
 */
export const SNAPSHOT = `(() => {
  const FRAMES = "iframe, frame, object";
  const root = document.documentElement;
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
  if (!root) return doctype;
  const all = Array.from(document.querySelectorAll("*"));
  if (!all.some((element) => element.shadowRoot) && !document.querySelector(FRAMES)) return doctype + root.outerHTML;

  const inert = document.implementation.createHTMLDocument("");
  const isShown = (frame) => {
    const style = frame.ownerDocument.defaultView.getComputedStyle(frame);
    if (frame.ariaHidden === "true" || style.display === "none" || style.opacity === "0") return false;
    // Whether a folded panel counts is decided with the rest of that panel.
    if (frame.parentElement?.closest("[hidden], [role=tabpanel], details:not([open])")) return true;
    const { width, height, right, bottom } = frame.getBoundingClientRect();
    const { scrollY } = frame.ownerDocument.defaultView;
    const isAside = right < 0 || (bottom + scrollY < 0 && /absolute|fixed/.test(style.position));
    return frame.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && width > 6 && height > 6 && !isAside;
  };
  const contentOf = (frame) => {
    const inner = frame.contentDocument;
    // The parser reads a sandboxed frame's srcdoc itself, unless this mark stands in the way.
    if (!inner?.body && (!frame.srcdoc || isShown(frame))) return [];
    const holder = inert.createElement("div");
    holder.setAttribute("${FRAME_MARK}", inner?.URL ?? "");
    if (inner?.body && isShown(frame)) copyChildren(inner.body, holder);
    return holder.hasChildNodes() || frame.srcdoc ? [holder] : [];
  };
  const copyChildren = (from, to) => {
    for (const node of from.childNodes) to.append(...copy(node));
    return to;
  };
  const copy = (node) => {
    if (node.nodeType !== Node.ELEMENT_NODE) return [inert.importNode(node)];
    const name = node.localName;
    const isFramed = node.ownerDocument !== document;
    if (isFramed && /^(script|style|link|meta|base|title|noscript)$/.test(name)) return [];
    if (name === "template") return [inert.importNode(node, true)];
    // A parser keeps nothing but frames in a frameset, and no frame outside one.
    if (name === "frameset") return [copyChildren(node, inert.createElement(node.parentNode === root ? "body" : "div"))];
    if (name === "frame") {
      const link = Object.assign(inert.createElement("a"), { href: node.src });
      return node.src ? [link, ...contentOf(node)] : contentOf(node);
    }
    const element = inert.importNode(node);
    for (const attribute of isFramed ? ["href", "src", "data-src", "action", "poster"] : []) {
      const value = node.getAttribute(attribute);
      if (value !== null && URL.canParse(value, node.baseURI)) element.setAttribute(attribute, new URL(value, node.baseURI));
    }
    if (node.shadowRoot) {
      const template = element.appendChild(inert.createElement("template"));
      template.setAttribute("shadowrootmode", "open");
      copyChildren(node.shadowRoot, template.content);
    }
    copyChildren(node, element);
    // Here its text would be escaped. A page's policy may forbid this.
    if (name === "noscript") try { element.innerHTML = node.textContent; } catch {}
    return node.matches(FRAMES) ? [element, ...contentOf(node)] : [element];
  };
  return doctype + copy(root)[0].outerHTML;
})()`;

/** Code that declares `everywhere()`, which gives the elements of the page, its open shadow roots and its own frames. */
export const EVERYWHERE = `const everywhere = (root = document, found = []) => {
  for (const element of root.querySelectorAll("*")) {
    found.push(element);
    const inner = element.shadowRoot ?? element.contentDocument;
    if (inner?.querySelectorAll) everywhere(inner, found);
  }
  return found;
};`;

/** Code for the page, which gives the start of the text that it shows. */
export const SHOWN_TEXT = `(() => {
  const own = document.body?.innerText?.trim() ?? "";
  if (own.length > 100) return own.slice(0, 200);
  ${EVERYWHERE}
  const tops = everywhere().filter((one) => one.parentNode.host || (one.localName === "body" && one !== document.body));
  return [own, ...tops.map((one) => (one.checkVisibility() && one.innerText) || "")].join(" ").trim().slice(0, 200);
})()`;
