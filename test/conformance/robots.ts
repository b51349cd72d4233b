import { parseRobots } from "../../libs/net/robots/robots.ts";
import type { Case, CaseSet } from "./set.ts";

interface RobotsCase extends Case {
  user_agent: string;
  url: string;
  allowed: boolean;
  standard: boolean;
}

export const robots: CaseSet<RobotsCase> = {
  folder: "robots",
  groupOf: ({ standard }) => (standard ? { name: "RFC 9309", required: 1 } : { name: "Google's own" }),
  passes: ({ user_agent, url, allowed }, bytes) => parseRobots(bytes, user_agent).allows(url) === allowed,
};
