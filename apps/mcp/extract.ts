import { buffer } from "node:stream/consumers";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
import { CreelError } from "../../libs/util/errors.ts";
import type { Session } from "../cli/session.ts";
import { textWindow, windowAnswer } from "./answers.ts";

export function addExtractTool(server: McpServer, session: Session): void {
  server.registerTool(
    "extract",
    {
      description:
        "Get the main content of a web page, PDF, Office file or scan. It obeys robots.txt, and keeps a page for 24 hours.",
      inputSchema: {
        url: z.string().max(8192).describe("An http(s) URL"),
        format: z.enum(["markdown", "text"]).default("markdown"),
        selector: z.string().max(1000).optional().describe("Only the elements that match this CSS selector"),
        engine: z
          .enum(["http", "browser", "auto"])
          .optional()
          .describe("browser runs scripts; auto does so where needed"),
        screenshot: z.boolean().optional().describe("Also give a picture of the page, from the browser"),
        fresh: z.boolean().optional().describe("Ask the site again"),
        ...textWindow,
      },
      annotations: { readOnlyHint: true },
    },
    async ({ url, format, offset, maxCharacters, ...options }) => {
      await session.prepare({ name: "pages" });
      const [content] = (await session.call("extract", { urls: [url], ...options, untrusted: true })).items;
      if (!content || "error" in content) throw new CreelError(`${url}: ${content?.error}`);
      const { text, markdown, anchors, screenshot: sha256, ...facts } = content;
      const answer = windowAnswer(facts, content[format], { offset, maxCharacters });
      if (!sha256) return answer;
      const png = await session.ask((client) => client.open("getBody", { sha256 }).then(buffer));
      return { content: [...answer.content, { type: "image", mimeType: "image/png", data: png.toString("base64") }] };
    },
  );
}
