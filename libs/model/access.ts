/** Each role may do all that those before it may. */
export const ROLES = ["read", "operate", "admin"] as const;

export type Role = (typeof ROLES)[number];

/** Who makes a call, and what they may do. */
export interface Caller {
  /** As the audit list names them, such as `token:ci`. */
  actor: string;
  role: Role;
  /** Null for every source. */
  sources: string[] | null;
}

export const OUTCOMES = ["done", "failed", "refused", "unfinished"] as const;

export type Outcome = (typeof OUTCOMES)[number];

export function hasRole({ role }: Caller, needed: Role): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(needed);
}

export function covers({ sources }: Pick<Caller, "sources">, source: string): boolean {
  return sources === null || sources.includes(source);
}
