import type { z } from "zod";
import { BUILT_IN_ENGINES, type Rendering } from "../../model/rendering.ts";
import type { EngineChoice } from "../../model/request.ts";
import { sealSecrets } from "../../model/secrets.ts";
import { UsageError } from "../../util/errors.ts";
import { suggest } from "../../util/validate.ts";
import type { Definition } from "../source/definition.ts";
import type { engineOptions } from "../source/option-schemas.ts";

type Options = z.output<typeof engineOptions>;

export function requireEngine({ engines }: Definition, name: string): void {
  const known = [...BUILT_IN_ENGINES, ...Object.keys(engines)];
  if (!known.includes(name)) throw new UsageError(`there is no engine "${name}". ${suggest(name, known)}`);
}

function renderingOf({ waitFor, actions = [], screenshot, capture, load = [] }: Options): Rendering {
  const secrets = new Set<string>();
  const sealed = actions.map((step) => ("fill" in step ? { ...step, value: sealSecrets(step.value, secrets) } : step));
  return {
    ...(waitFor && { waitFor }),
    ...(sealed.length > 0 && { actions: sealed }),
    ...(secrets.size > 0 && { secrets: [...secrets] }),
    ...(screenshot && { screenshot: screenshot === "full" ? "full" : "viewport" }),
    ...(capture && { capture }),
    ...(load.length > 0 && { load: [...new Set(load)].sort() }),
  };
}

/** Which engine a request goes by, and what it asks of the browser. */
export function engineChoiceOf(source: Definition, options: Options, isDownload = false): EngineChoice {
  const rendering = renderingOf(options);
  const [asked] = Object.keys(rendering);
  let engine = options.engine ?? source.engine;
  requireEngine(source, engine);
  const mayRender = engine === "browser" || engine === "auto";
  if (asked && (isDownload || (options.engine && !mayRender))) {
    throw new UsageError(
      `"${asked}" is for the browser, and ${isDownload ? "this is a download" : `engine is "${engine}"`}`,
    );
  }
  const onlyBrowserCan = rendering.actions || rendering.screenshot || rendering.capture;
  if (onlyBrowserCan || (asked && !mayRender)) engine = "browser";
  if (engine === "http" || (isDownload && mayRender)) return {};
  return { engine, ...(asked && { rendering }) };
}
