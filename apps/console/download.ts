/**
 * A browser streams a file to disk only where it asks for the file itself, and then sends no Authorization header. So
 * the console posts a form with the token, and this makes the API's call in its place. Nothing is kept between requests,
 * so any of a fleet's coordinators may get it.
 */
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { z } from "zod";

const MAX_FORM_BYTES = 64 * 1024;

const formSchema = z.object({
  path: z.string().startsWith("/v1/"),
  token: z.string().regex(/^[!-~]*$/),
});

/** As plain text, which the console can read out of the frame that the form was sent to. */
function refusal(status: number, detail: string): Response {
  const headers = { "content-type": "text/plain; charset=utf-8", "x-content-type-options": "nosniff" };
  return new Response(detail, { status, headers });
}

export function downloadRoute(api: Hono): Hono {
  return new Hono().post("/console/download", bodyLimit({ maxSize: MAX_FORM_BYTES }), async ({ req }) => {
    const { data: form } = formSchema.safeParse(Object.fromEntries(new URLSearchParams(await req.text())));
    if (!form) return refusal(400, "A download needs the path of a call under /v1/, and a token");
    const origin = req.header("origin");
    const headers = { authorization: `Bearer ${form.token}`, ...(origin && { origin }) };
    const answer = await api.fetch(new Request(new URL(form.path, req.url), { headers, signal: req.raw.signal }));
    if (answer.headers.has("content-disposition")) return answer;
    if (answer.headers.get("content-type") === "application/problem+json")
      return refusal(answer.status, ((await answer.json()) as { detail: string }).detail);
    await answer.body?.cancel();
    return refusal(400, "That call gives no file");
  });
}
