/** Tells whether one page holds the text of another, from a sample that is small enough to go in a request's data. */

const SAMPLE_SIZE = 64;
const PHRASE_WORDS = 4;
/** A copy may differ in a view counter or a time stamp. */
const MAX_MISSING_SHARE = 1 / 20;
const WORD = /[\p{Ideographic}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{M}\p{N}]+/gu;

/** FNV-1a. */
function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

function phrasesOf(text: string): Set<number> {
  const words = text.match(WORD) ?? [];
  const length = Math.max(1, words.length - PHRASE_WORDS + 1);
  return new Set(Array.from({ length }, (_, at) => hashOf(words.slice(at, at + PHRASE_WORDS).join(" "))));
}

/** The phrases with the smallest hashes, which lie anywhere in the text. */
export function sampleOf(text: string): number[] {
  return [...Uint32Array.from(phrasesOf(text)).sort().subarray(0, SAMPLE_SIZE)];
}

export function holdsSample(text: string, sample: number[]): boolean {
  const phrases = phrasesOf(text);
  return sample.filter((phrase) => !phrases.has(phrase)).length <= sample.length * MAX_MISSING_SHARE;
}
