/** A stored page is only ever shown as text, or saved as bytes of no type. */
import { open } from "../api/client.ts";
import { useCall } from "../api/reading.ts";
import { size } from "../format.ts";
import { useRoute } from "../route.ts";
import { Form } from "../widgets/form.tsx";
import { Empty, Facts, Heading, Loaded, Section } from "../widgets/layout.tsx";
import { CrawledUrl, RunLink } from "../widgets/text.tsx";

const DOWNLOAD_STARTS_WITHIN_MS = 60_000;

/** A plain link could not carry the token. */
async function download(sha256: string): Promise<void> {
  const body = await (await open("getBody", { sha256 })).blob();
  const href = URL.createObjectURL(new Blob([body], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: `${sha256}.bin` }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_STARTS_WITHIN_MS);
}

export function StoredPage({ sha256 }: { sha256: string }) {
  const { url, fetchedAt } = useRoute().query;
  return (
    <>
      <Heading title="Stored page">
        <Form verb="Download" submit={() => download(sha256)} />
      </Heading>
      <Loaded reading={useCall("getBodyText", { sha256, url, fetchedAt })}>
        {({ headers, response, text, bytes, truncated }) => (
          <>
            <Facts
              facts={[
                ["URL", response && <CrawledUrl url={response.url} />],
                ["Fetched by", response && <RunLink run={response.run} />],
                ["SHA-256", <code>{sha256}</code>],
                ["Size", size(bytes)],
                ...Object.entries(headers),
              ]}
            />
            <Section title="Source" aside={truncated && "Only its start is shown"}>
              {text.includes("\0") ? (
                <Empty>This body is not text. Download it to see it.</Empty>
              ) : (
                <pre class="card padded">{text}</pre>
              )}
            </Section>
          </>
        )}
      </Loaded>
    </>
  );
}
