/** A source's name belongs to the file that it was last run from, for as long as that file still defines it. */
import { basename, join, resolve } from "node:path";

/** What finds a file again on another machine, in the next deployment, or in a copy of the whole project. */
export interface Place {
  /** Its path in CREEL_SOURCES. */
  listedAs?: string | undefined;
  /** Its path from the data directory. */
  fromData?: string;
}

export interface SourceFile {
  file: string;
  place?: Place | undefined;
}

export interface SourceHome extends SourceFile {
  name: string;
  place: Place;
}

export interface Folders {
  sources?: string | undefined;
  data?: string | undefined;
}

/**
 * The paths at which the file of `home` may be now, likeliest first. A CREEL_SOURCES that claims the name takes the
 * place of the one that had it, though the last deployment's folder may still be on the disk.
 */
export function pathsOfHome({ file, place }: SourceHome, { sources, data }: Folders, claimIsListed: boolean): string[] {
  const listed = sources ? [join(sources, place.listedAs ?? basename(file))] : [];
  if (claimIsListed && place.listedAs) return listed;
  return [...(data && place.fromData ? [resolve(data, place.fromData)] : []), file, ...listed];
}

export function nameIsTaken(name: string, newcomer: string, owner: string): string {
  return `${newcomer}: the name "${name}" is taken by ${owner}. Give the new source another "name", or remove ${owner} if the new file replaces it`;
}

export function nameIsShared(name: string, files: string[]): string {
  return `${files.join(" and ")} have the same name, "${name}". Remove the copy, or give it another "name"`;
}
