import { LENT_SECRETS } from "./secrets.ts";
import { USAGE_HEADERS } from "./usage.ts";

/** Names the encoding that a rendered page came in, since it is stored as UTF-8. */
export const SITE_ENCODING = "creel-encoding";

/** What a page's links are resolved against, where its name lacks the folder that holds a session id. */
export const BASE_URL = "creel-base-url";

/** The headers that say how a body is read. What a handler makes of a body and these can be used again. */
export const STEADY_HEADERS = [
  ...["content-type", "content-language", "content-disposition", "link", "referrer-policy", "x-robots-tag"],
  ...[LENT_SECRETS, SITE_ENCODING, BASE_URL, ...USAGE_HEADERS],
];

/** Gives the headers, as an object that calls back when any other is read. */
export function watchHeaders(headers: Record<string, string>, onOtherRead: () => void): Record<string, string> {
  const note = (name: string | symbol): void =>
    void (typeof name === "string" && !STEADY_HEADERS.includes(name) && onOtherRead());
  return new Proxy(headers, {
    get(target, name) {
      note(name);
      return Reflect.get(target, name);
    },
    has(target, name) {
      note(name);
      return Reflect.has(target, name);
    },
    getOwnPropertyDescriptor(target, name) {
      note(name);
      return Reflect.getOwnPropertyDescriptor(target, name);
    },
    ownKeys(target) {
      onOtherRead();
      return Reflect.ownKeys(target);
    },
  });
}
