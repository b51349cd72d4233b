/** What two URLs say of whether they name one page. */

const INDEX_FILE = /\/(index|default|home)(\.\w+)?\/?$/;
const LANGUAGE_FOLDER = /^\/[a-z]{2}([-_][a-z]{2})?(?=\/|$)/;

/** Without what sites add and drop as they tidy their addresses: a language, an index file, an extension, a last slash. */
function barePath(url: string): string {
  return new URL(url).pathname
    .toLowerCase()
    .replace(/;.*/, "")
    .replace(INDEX_FILE, "")
    .replace(/\.\w{2,5}$|\/+$/, "");
}

export function isHomePage(url: string): boolean {
  const { searchParams } = new URL(url);
  // Some sites keep every page at the root, as in /?p=17, while /?ref=… and /?next=… are still the home page.
  const namesPage = [...searchParams].some(([name, value]) => /^\d+$/.test(value) || /^(title|page|id)$/.test(name));
  return !namesPage && barePath(url).replace(LANGUAGE_FOLDER, "") === "";
}

/** Whatever their schemes, hosts and queries. */
export function isSamePlace(one: string, other: string): boolean {
  const [path, otherPath] = [barePath(one), barePath(other)];
  return (
    path === otherPath ||
    path.replace(LANGUAGE_FOLDER, "") === otherPath ||
    path === otherPath.replace(LANGUAGE_FOLDER, "")
  );
}
