/** What the layout needs to know of scripts and punctuation. */

export const RIGHT_TO_LEFT = /[\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
export const UNSPACED_SCRIPT = /[\u3000-\u9fff\uff00-\uffef]/;
export const ENDS_SENTENCE = /[.!?:。！？؟]["'”’)]?[⁰¹²³⁴-⁹]*$/;
export const STARTS_LOWER_CASE = /^\p{Ll}/u;
/** Lower case, or a script that has no capitals. */
export const MAY_CONTINUE = /^[\p{Ll}\p{Lo}]/u;
export const BULLETS = "•◦▪▫‣●○■□◆♦➢➤►⁃∙·";
/** The row of dots in a list of contents. */
export const LEADER = /(?:\. ?){5}/;
