import type { Article, ArticleOptions, Context, Page } from "creel";

/** A damaged or locked file is only counted and logged, since it would otherwise hold back every run's release. */
export async function readArticle(
  page: Page,
  { count }: Pick<Context, "count">,
  options?: ArticleOptions,
): Promise<Article | null> {
  try {
    const article = await page.article(options);
    if (article.unreadPages) count("unreadPages", article.unreadPages.length);
    return article;
  } catch (error) {
    // That is the operator's to mend.
    if (!(error instanceof Error) || error.name === "NotInstalledError") throw error;
    count("unreadable");
    console.warn(error.message);
    return null;
  }
}

export function pageRecord({ url }: Page, { title, markdown, author, date, language, anchors, unreadPages }: Article) {
  return {
    url,
    title,
    markdown,
    author,
    date,
    language,
    ...(anchors && { anchors }),
    ...(unreadPages && { unreadPages }),
  };
}

export async function emitArticle(page: Page, context: Pick<Context, "emit" | "count">): Promise<void> {
  const article = await readArticle(page, context);
  if (article) context.emit("page", pageRecord(page, article));
}
