import { expect, test } from "vitest";
import { docxOf, pdfOf, put, scanOf, WHOLE_SCAN } from "../../../libs/extract/documents/testing/files.ts";
import { onOneSide } from "../../support/side.ts";
import { linksTo } from "../../support/sites.ts";

const served = (type: string, body: Buffer) => ({ headers: { "content-type": type }, body });
const docx = (text: string) => docxOf(`<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`);

onOneSide("embedded", "documents", (side) => {
  test("a site's files become records, whatever their types, and chunks link to their pages", async () => {
    const { creel, sites } = side;
    const scan = { content: WHOLE_SCAN, scan: await scanOf(put(60, 200, "The bridge is closed.", 12)) };
    const site = await sites.of({
      "/": linksTo("dues.docx", "download", "notes.pdf", "cut.docx"),
      "/dues.docx": served("application/vnd.openxmlformats-officedocument.wordprocessingml.document", docx("Dues")),
      "/download": served("application/octet-stream", docx("Pilots")),
      "/notes.pdf": served("application/pdf", pdfOf(put(60, 300, "The quay is open.", 12), scan)),
      "/cut.docx": served("application/octet-stream", docx("Lost").subarray(0, 300)),
    });
    expect(await creel.crawl("site.documents", undefined, { url: `${site.url}/`, rate: "100" })).toMatchObject({
      state: "complete",
      counters: { unreadable: 1 },
    });
    const chunks = await creel.lines(["export", "site.documents", "--format", "chunks", "--chunk-size", "25"]);
    const ofFiles = chunks.filter(({ url }) => url !== `${site.url}/`);
    expect(ofFiles.map(({ link, text }) => `${link.slice(site.url.length)} ${text}`).sort()).toEqual([
      "/download Pilots",
      "/dues.docx Dues",
      "/notes.pdf#page=1 The quay is open.",
      "/notes.pdf#page=2 The bridge is closed.",
    ]);
  });
});
