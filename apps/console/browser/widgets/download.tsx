import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Input } from "#built/libs/client/api-client.js";
import { CHANGE_FORMAT_NAMES, DOWNLOADS } from "#built/libs/model/format-names.js";
import { USES, type Use } from "#built/libs/model/usage.js";
import { download } from "../api/download.ts";
import { actionFault, Dialog } from "./action.tsx";
import { Choice, type Values } from "./form.tsx";

type Format = keyof typeof DOWNLOADS;

const FORMAT_LABELS: Record<Format, string> = {
  spreadsheet: "CSV, to open in a spreadsheet",
  csv: "CSV, for programs",
  jsonl: "JSON Lines",
  json: "JSON",
  parquet: "Parquet",
  sqlite: "SQLite",
  warc: "WARC, the pages that they came from",
  chunks: "Chunks of text, for retrieval",
};

const USE_LABELS: Record<Use, string> = {
  search: "a search index",
  "ai-input": "input to an AI model",
  "ai-train": "training an AI model",
  tdm: "text and data mining",
};

export function sayRefused(why: string): void {
  actionFault.set(`The download failed. ${why}`);
}

interface DownloadProps<Offered> {
  title: string;
  formats: readonly Offered[];
  start(format: Offered, values: Values): void;
  children: ComponentChildren;
}

/** It changes nothing, so any token may use it. */
function Download<Offered extends Format>({ title, formats, start, children }: DownloadProps<Offered>) {
  const [isOpen, setOpen] = useState(false);
  const offered = Object.entries(FORMAT_LABELS).filter(([name]) => formats.includes(name as Offered));
  const act = async (values: Values) => {
    actionFault.set(null);
    start(values.format as Offered, values);
  };
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        Download
      </button>
      {isOpen && (
        <Dialog ask={title} verb="Download" act={act} closed={() => setOpen(false)}>
          <label>
            Format
            <select name="format">
              {offered.map(([name, label]) => (
                <option key={name} value={name}>
                  {label}
                </option>
              ))}
            </select>
          </label>
          {children}
        </Dialog>
      )}
    </>
  );
}

export function DownloadRecords({ title, which }: { title: string; which: Input<"exportRecords"> }) {
  function start(format: Format, values: Values) {
    const omitReserved = USES.filter((use) => values[use]).join() || undefined;
    download("exportRecords", { ...which, format, omitReserved }, sayRefused);
  }
  return (
    <Download title={title} formats={Object.keys(DOWNLOADS) as Format[]} start={start}>
      <fieldset>
        <legend>Leave out records whose site reserves their use for</legend>
        {USES.map((use) => (
          <Choice key={use} name={use}>
            {USE_LABELS[use]}
          </Choice>
        ))}
      </fieldset>
    </Download>
  );
}

export function DownloadChanges({ title, which }: { title: string; which: Input<"exportChanges"> }) {
  return (
    <Download
      title={title}
      formats={CHANGE_FORMAT_NAMES}
      start={(format) => download("exportChanges", { ...which, format }, sayRefused)}
    >
      <p>Changes include records whose site reserves some uses. To leave those out, download the records instead.</p>
    </Download>
  );
}
