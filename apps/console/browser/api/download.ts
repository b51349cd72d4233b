import type { Input } from "#built/libs/client/api-client.js";
import type { PublicName } from "#built/libs/control/api/calls.js";
import { Away, requestOf } from "./client.ts";
import { savedToken } from "./session.ts";

let frames = 0;

/**
 * Has the browser save a call's answer as it comes, however large. The token travels in a form's body. A file leaves the
 * form's frame empty, so the frame tells only of a refusal.
 */
export function download<Name extends PublicName>(
  name: Name,
  input: Input<Name>,
  refused: (why: string) => void,
): void {
  // Each has its own frame, since a second would cancel one that is still being prepared.
  const frame = Object.assign(document.createElement("iframe"), { name: `download-${++frames}`, hidden: true });
  const form = Object.assign(document.createElement("form"), {
    method: "post",
    action: "console/download",
    target: frame.name,
  });
  for (const [field, value] of Object.entries({ path: requestOf(name, input).path, token: savedToken() ?? "" }))
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name: field, value }));
  document.documentElement.append(frame, form);
  frame.addEventListener("load", () => {
    const answer = frame.contentDocument;
    if (answer?.URL === "about:blank") return;
    refused(answer?.contentType === "text/plain" ? answer.body.textContent : new Away().message);
    frame.remove();
  });
  form.submit();
  form.remove();
}
