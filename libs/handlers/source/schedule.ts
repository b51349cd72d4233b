import { Cron } from "croner";
import { z } from "zod";
import { messageOf } from "../../util/errors.ts";
import { isTimeZone } from "../../util/time-zones.ts";
import { options } from "../../util/validate.ts";

export interface Timetable {
  cron: string;
  timeZone: string;
}

/** The first tick later than `after`, or null where there is none. */
export function nextTick({ cron, timeZone }: Timetable, after: Date): Date | null {
  return new Cron(cron, { timezone: timeZone, mode: "5-or-6-parts" }).nextRun(after);
}

function faultOfCron(cron: string): string | null {
  // The library would take this for a single moment.
  if (cron.includes(":")) return "it has a colon";
  try {
    return nextTick({ cron, timeZone: "UTC" }, new Date()) ? null : "no date matches it";
  } catch (error) {
    return messageOf(error).replace(/^CronPattern: /, "");
  }
}

export const timetableFields = {
  cron: z
    .string('expected a cron expression such as "0 3 * * *"')
    .max(200)
    .overwrite((cron) => cron.trim().replace(/\s+/g, " "))
    .superRefine((cron, context) => {
      const fault = faultOfCron(cron);
      if (fault) context.addIssue(`"${cron}" is not a cron expression such as "0 3 * * *": ${fault}`);
    }),
  timeZone: z.string().trim().refine(isTimeZone, 'expected a time zone such as "Europe/Paris"').default("UTC"),
};

/** A source's `schedule` field. */
export const declaredSchedule = z.preprocess(
  (value) => (typeof value === "string" ? { cron: value } : value),
  options({ ...timetableFields, params: z.record(z.string(), z.string()).default({}) }),
);
