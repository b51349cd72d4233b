/** Whether a run of path segments stands more than `limit` times in a row, as in /a/b/a/b/a/b/a/b. */
export function repeatsSegments(path: string, limit: number): boolean {
  const segments = path.split("/").filter(Boolean);
  for (let period = 1; period * (limit + 1) <= segments.length; period++) {
    let matched = 0;
    for (let index = period; index < segments.length; index++) {
      matched = segments[index] === segments[index - period] ? matched + 1 : 0;
      if (matched >= period * limit) return true;
    }
  }
  return false;
}
