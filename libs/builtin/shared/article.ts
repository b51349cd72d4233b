import type { Article, Context, Page } from "creel";

/** A scan or a damaged file is only counted, since it would otherwise hold back every run's release. */
export async function readArticle(page: Page, { count }: Pick<Context, "count">): Promise<Article | null> {
  const article = await page.article().catch(() => null);
  if (!article) count("unreadable");
  return article;
}

export function pageRecord({ url }: Page, { title, markdown, author, date, language }: Article) {
  return { url, title, markdown, author, date, language };
}

export async function emitArticle(page: Page, context: Pick<Context, "emit" | "count">): Promise<void> {
  const article = await readArticle(page, context);
  if (article) context.emit("page", pageRecord(page, article));
}
