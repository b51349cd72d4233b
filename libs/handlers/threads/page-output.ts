import type { Page } from "../../extract/page/page.ts";
import { followsLogin } from "../../model/after-posts.ts";
import { addCount } from "../../model/counts.ts";
import { isSameSite } from "../../model/credentials.ts";
import { linkKey } from "../../model/identity.ts";
import { mediaTypeOf } from "../../model/media-type.ts";
import type { RequestDetails } from "../../model/request.ts";
import { type EmittedRecord, emptyResult, type PageResult } from "../../model/results.ts";
import { routeOf, withoutFragment } from "../../model/routes.ts";
import { hasSecret, lentSecrets, signSecrets } from "../../model/secrets.ts";
import { UsageError } from "../../util/errors.ts";
import { storableText } from "../../util/json.ts";
import { toRecord } from "./emit.ts";
import type { FoundIn } from "./links.ts";
import type { LoadedSource } from "./loaded-source.ts";
import { joinOnPage } from "./merge-parts.ts";
import { RequestTemplate, type Sender } from "./request-template.ts";
import { SessionLinks } from "./session-links.ts";
import { isMany, splitTarget, withShared } from "./targets.ts";

const MAX_NAME_LENGTH = 200;

/** Gathers what one page yields. */
export class PageOutput {
  readonly #result = emptyResult();
  readonly #places = new Map<string, number>();
  /** By record, where the page emits several parts of it. */
  readonly #parts = new Map<string, string[]>();
  readonly #conflicts = new Set<string>();
  readonly #followed = new Set<string>();
  readonly #foundIn: FoundIn;
  readonly #lentSecrets: string[];
  readonly #session: SessionLinks | undefined;
  #referrerPolicyFor: ReturnType<Page["referrerPolicies"]> | undefined;
  #finished = false;

  constructor(
    readonly source: LoadedSource,
    readonly page: Page,
    readonly details: RequestDetails,
  ) {
    this.#foundIn = /html|^$/.test(mediaTypeOf(page.headers)) ? "html" : "data";
    this.#lentSecrets = lentSecrets(page.headers);
    if (source.session || followsLogin(details)) this.#session = new SessionLinks(page, details);
  }

  emit(kind: unknown, data: unknown, cites?: string): void {
    this.#requireUnfinished("emit");
    const outcome = toRecord(this.source, kind, data);
    if ("reason" in outcome) {
      this.#result.rejections.push(outcome);
      return;
    }
    const { record, stripped } = outcome;
    this.#keep(cites ? { ...record, cites } : record);
    for (const field of stripped) this.note(`stripped.${record.kind}.${storableText(field.slice(0, MAX_NAME_LENGTH))}`);
  }

  /** Of the records that a page gives under one key, the last stands. Parts are joined. */
  #keep(record: EmittedRecord): void {
    const { records } = this.#result;
    const place = this.#places.get(record.record) ?? records.length;
    const firstPart = records[place]?.part;
    if (firstPart !== undefined && record.part !== undefined) {
      const parts = this.#parts.get(record.record) ?? [firstPart];
      parts.push(record.part);
      this.#parts.set(record.record, parts);
      return;
    }
    if ((records[place]?.version ?? record.version) !== record.version) this.#conflicts.add(record.record);
    this.#places.set(record.record, place);
    records[place] = record;
  }

  count(name: string, amount = 1): void {
    if (!Number.isFinite(amount)) throw new UsageError(`count("${name}") takes a number, and got ${amount}`);
    this.note(`counter.${storableText(String(name).slice(0, MAX_NAME_LENGTH))}`, amount);
  }

  note(name: string, amount = 1): void {
    // A finished page's result may wait a while to be sent.
    if (!this.#finished) addCount(this.#result.counts, name, amount);
  }

  follow(targets: unknown, shared?: object): void {
    this.#requireUnfinished("follow");
    let sharedTemplate: RequestTemplate | undefined;
    for (const target of isMany(targets) ? targets : [targets]) {
      if (target === null || target === undefined) continue;
      const { url, options } = splitTarget(target);
      if (options || (shared && "form" in shared)) {
        const written = withShared(options, shared);
        this.link(url, RequestTemplate.from(this.source, written, this.details.handler, this.#senderTo(url)));
      } else {
        sharedTemplate ??=
          shared === undefined
            ? RequestTemplate.plain(this.source, this.details.handler)
            : RequestTemplate.from(this.source, shared, this.details.handler);
        this.link(url, sharedTemplate);
      }
    }
  }

  /** `vouched` exempts the link's host from the default scope. */
  link(href: string, template: RequestTemplate, vouched = false): void {
    const url = withoutFragment(this.page.resolve(href) ?? "");
    const target = this.#withLentSecrets(url) + (template.keepsRoutes ? routeOf(href) : "");
    const foundIn = this.#session?.foundIn(url, template.details) ?? (vouched ? "vouched" : this.#foundIn);
    this.#referrerPolicyFor ??= this.page.referrerPolicies();
    const link = this.#session?.logsOut(target, template.details)
      ? "logout"
      : this.source.links.to(target, template.foundOn(this.details, this.#referrerPolicyFor(url)), foundIn);
    if (typeof link === "string") {
      this.note(`scope.${link}`);
    } else if (!this.#followed.has(linkKey(link))) {
      this.#followed.add(linkKey(link));
      this.#result.links.push(link);
    }
  }

  #senderTo(href: string): Sender {
    return {
      formCharset: () => this.page.formCharset(href),
      withLentSecrets: (text) => this.#withLentSecrets(text, href),
    };
  }

  /** So that a link such as the next page of an API keeps its key, and a hidden field the user's name. */
  #withLentSecrets(text: string, href = text): string {
    const lent = this.#lentSecrets;
    const to = lent.length > 0 && hasSecret(text) && this.page.resolve(href);
    return to && isSameSite(new URL(this.page.url), new URL(to)) ? signSecrets(text, lent) : text;
  }

  #requireUnfinished(name: string): void {
    if (this.#finished)
      throw new UsageError(`${name} was called after the handler of ${this.page.url} had ended: await what calls it`);
  }

  finish(): PageResult {
    const { records } = this.#result;
    for (const [place, first] of this.#parts.size > 0 ? records.entries() : []) {
      const parts = this.#parts.get(first.record);
      if (!parts) continue;
      const { record, hasConflict } = joinOnPage(this.source, first, parts);
      records[place] = record;
      if (hasConflict) this.#conflicts.add(record.record);
    }
    this.note("conflictsInPages", this.#conflicts.size);
    this.#finished = true;
    const missed = this.#result.rejections.length > 0 ? this.page.missedSelectors : [];
    const hint = missed.length > 0 ? storableText(`. Selectors that matched nothing: ${missed.join(" | ")}`) : "";
    for (const rejection of this.#result.rejections) rejection.reason += hint;
    return this.#result;
  }
}
