import { Console } from "node:console";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { type REPLServer, start } from "node:repl";
import { PassThrough, Writable } from "node:stream";
import { inspect } from "node:util";
import { isTag, Node } from "domhandler";
import { Page } from "../../libs/extract/page/page.ts";
import { PageElement } from "../../libs/extract/page/scope.ts";
import { textOf } from "../../libs/extract/page/text.ts";
import { printable } from "../../libs/util/printable.ts";

const SHOWN_LENGTH = 80;

function clip(text: string): string {
  return text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH - 1)}…` : text;
}

function describeNode(node: Node): string {
  if (!isTag(node)) return "data" in node ? JSON.stringify(clip(String(node.data))) : `[${node.type}]`;
  const attributes = Object.entries(node.attribs).map(([name, value]) => ` ${name}=${JSON.stringify(clip(value))}`);
  return `<${node.name}${attributes.join("")}>${clip(textOf(node, true))}</${node.name}>`;
}

function showAs<Value>(prototype: Value, show: (value: Value) => unknown): void {
  Object.defineProperty(prototype, inspect.custom, {
    value(this: Value) {
      return show(this);
    },
  });
}

/** Left alone, each of these would print the whole tree that it hangs in. */
function teachInspect(page: Page): void {
  showAs(Node.prototype, describeNode);
  showAs(PageElement.prototype, (element) => describeNode(Reflect.get(element, "node")));
  showAs(Page.prototype, ({ url, status, headers, fetchedAt, bytes }) => ({
    url,
    status,
    headers,
    fetchedAt,
    size: bytes.length,
  }));
  showAs(page.$.prototype, (selection) => selection.toArray());
}

function show(value: unknown): string {
  return printable(value instanceof Error ? `${value.name}: ${value.message}` : inspect(value, { depth: 4 }));
}

function printableConsole(): Console {
  const write = (text: Buffer, _: unknown, done: () => void): void =>
    void process.stdout.write(printable(String(text)), done);
  return new Console(new Writable({ write }));
}

/** Node would start on the next line, or end, while an `await` is pending. It asks for a prompt when it is done. */
async function feedLineByLine(server: REPLServer, input: PassThrough): Promise<void> {
  let isOpen = true;
  const exited = once(server, "exit").then(() => {
    isOpen = false;
  });
  for await (const line of createInterface({ input: process.stdin })) {
    const prompted = new Promise((resolve) => Object.assign(server, { displayPrompt: resolve }));
    input.write(`${line}\n`);
    await Promise.race([prompted, exited]);
    if (!isOpen) return;
  }
}

/** Ends with its input. */
export async function explore(page: Page): Promise<void> {
  teachInspect(page);
  const piped = process.stdin.isTTY ? undefined : new PassThrough();
  const server = start({
    input: piped ?? process.stdin,
    output: process.stdout,
    prompt: piped ? "" : "creel> ",
    terminal: !piped && process.stdout.isTTY,
    // The preview of a result would not pass through the writer.
    preview: false,
    ignoreUndefined: true,
    useGlobal: true,
    breakEvalOnSigint: !piped,
    writer: show,
  });
  Object.assign(server.context, { page, $: page.$, console: printableConsole() });
  await (piped ? feedLineByLine(server, piped) : once(server, "exit"));
}
