// The pages of the job `large-pages`.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { seededFraction } from "../../site/seeded.ts";

const MADE_UP_PAGES = 64;

/** The HTML files at any depth under a folder, gzipped or not. They are served as UTF-8. */
export function readPages(dir: string): Buffer[] {
  const names = readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((name) => /\.html?(\.gz)?$/.test(name));
  if (names.length === 0) throw new Error(`${dir} has no .html or .html.gz files.`);
  return names.sort().map((name) => {
    const bytes = readFileSync(join(dir, name));
    return name.endsWith(".gz") ? gunzipSync(bytes) : bytes;
  });
}

/** Pages with about the size and the make-up of news sites': half of each is script, style and data. */
export function madeUpPages(): Buffer[] {
  return Array.from({ length: MADE_UP_PAGES }, (_, seed) => Buffer.from(madeUpPage(seed)));
}

function madeUpPage(seed: number): string {
  let draws = 0;
  const random = () => seededFraction(seed, draws++);
  const below = (limit: number) => Math.floor(random() * limit);
  const size = 0.4 + 1.2 * random();
  const repeat = (count: number, make: () => string, gap = "\n") => Array.from({ length: count }, make).join(gap);
  const many = (count: number, make: () => string) => repeat(Math.round(count * size), make);
  const vocabulary = Array.from({ length: 1500 }, () =>
    repeat(2 + below(7), () => "etaoinshrdlcumwfgp".charAt(below(18)), ""),
  );
  // A few words are common, as in any language.
  const word = () => String(vocabulary[Math.floor(random() ** 5 * vocabulary.length)]);
  const words = (count: number) => repeat(count, word, " ");
  const path = () => `/${word()}/${repeat(4, word, "-")}-${below(1e5)}`;
  const classes = () => `class="${word()} ${word()}__${word()}"`;
  const link = () => `<a ${classes()} href="https://news.example${path()}" data-track="${word()}">${words(3)}</a>`;
  const statement = () => `if(${word()}.length<${below(99)}&&window.${word()}){${word()}.push({id:"${word()}"})}`;
  const icon = () => `<svg viewBox="0 0 24 24"><path d="M${repeat(24, () => String(below(240) / 10), " ")}z"/></svg>`;
  const teaser = () => `<div ${classes()}>
      <figure><img src="${path()}.jpg" alt="${words(5)}" loading="lazy"></figure>
      <h3>${link()}</h3> <span ${classes()}>${words(6)} &amp; ${word()}</span> <!-- ${word()} -->
    </div>`;
  return `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>${words(8)} – News</title>
    ${many(35, () => `<meta property="og:${word()}" content="${words(6)}">`)}
    <style>${many(330, () => `.${word()} .${word()}>a{margin:${below(40)}px;color:#${below(4096).toString(16)};display:flex}`)}</style>
    ${many(25, () => `<script>${repeat(24, statement)}</script>`)}</head>
    <body><nav><ul>${many(130, () => `<li ${classes()}>${link()}</li>`)}</ul>${many(12, icon)}</nav>
    <article><h1>${words(8)}</h1>
    ${many(4, () => `<h2>${words(4)}</h2>${repeat(6, () => `<p>${words(30)} “${words(9)}” ${link()} <em>${words(12)}</em>.</p>`)}`)}
    </article><aside>${many(70, teaser)}</aside>
    <script type="application/json">[${many(130, () => `{"url":"${path()}","html":"<p>${words(20)}<\\/p>"},`)}{}]</script>
    </body></html>`;
}
