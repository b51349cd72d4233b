import { buffer } from "node:stream/consumers";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { actions } from "../../libs/handlers/source/action-schemas.ts";
import type { Action } from "../../libs/model/rendering.ts";
import { CreelError } from "../../libs/util/errors.ts";
import type { Session } from "../cli/session.ts";
import { textWindow, windowAnswer } from "./answers.ts";

const reading = {
  url: z.string().max(8192).describe("An http(s) URL"),
  format: z.enum(["markdown", "text"]).default("markdown"),
  selector: z.string().max(1000).optional().describe("Only the elements that match this CSS selector"),
  screenshot: z.boolean().optional().describe("Also give a picture of the page, from the browser"),
  ...textWindow,
};

const ACTIONS =
  'Steps, taken in order. Selectors are CSS. {"click": sel}, {"clickWhile": sel, "max": 20} for a "load more" button, ' +
  '{"hover": sel}, {"fill": sel, "value": text}, {"select": sel, "value": value or label}, {"press": "Enter"}, ' +
  '{"scroll": times}, {"waitFor": sel}, {"evaluate": JavaScript}. Each waits up to 10 s, or its "seconds"';

type Request = z.output<z.ZodObject<typeof reading>> & {
  engine?: "http" | "browser" | "auto" | undefined;
  fresh?: boolean | undefined;
  actions?: Action[];
};

async function read(
  session: Session,
  {
    url,
    format,
    offset,
    maxCharacters,
    ...options
  }: Omit<Request, "format"> & { format: Request["format"] | "evaluated" },
): Promise<CallToolResult> {
  await session.prepare({ name: "pages" });
  const [content] = (await session.call("extract", { urls: [url], ...options, untrusted: true })).items;
  if (!content || "error" in content) throw new CreelError(`${url}: ${content?.error}`);
  const { text, markdown, anchors, screenshot: sha256, ...facts } = content;
  const body = format === "evaluated" ? JSON.stringify(facts.evaluated ?? []) : content[format];
  const answer = windowAnswer(facts, body, { offset, maxCharacters });
  if (!sha256) return answer;
  const png = await session.ask((client) => client.open("getBody", { sha256 }).then(buffer));
  return { content: [...answer.content, { type: "image", mimeType: "image/png", data: png.toString("base64") }] };
}

export function addExtractTools(server: McpServer, session: Session): void {
  server.registerTool(
    "extract",
    {
      description:
        "Get the main content of a web page, PDF, Office file or scan. It obeys robots.txt, and keeps a page for 24 hours.",
      inputSchema: {
        ...reading,
        engine: z
          .enum(["http", "browser", "auto"])
          .optional()
          .describe("browser runs scripts; auto does so where needed"),
        fresh: z.boolean().optional().describe("Ask the site again"),
      },
      annotations: { readOnlyHint: true },
    },
    (request) => read(session, request),
  );
  server.registerTool(
    "interact",
    {
      description:
        "Open a page in a new browser session, act on it, and get its main content afterwards. It obeys robots.txt. " +
        "Nothing is kept between calls, so give all the steps each time. With an offset, it reads on and repeats nothing.",
      inputSchema: {
        ...reading,
        actions: actions.min(1).describe(ACTIONS),
        format: z
          .enum(["markdown", "text", "evaluated"])
          .default("markdown")
          .describe("evaluated gives, in place of the content, the whole of what the evaluate steps gave"),
      },
      annotations: { readOnlyHint: false, openWorldHint: true },
    },
    (request) => read(session, { ...request, fresh: request.offset === 0 }),
  );
}
