/** Runs a bundle's code in this thread, and gives its default export. */
export async function importCode(code: string): Promise<unknown> {
  return (await import(`data:text/javascript;base64,${Buffer.from(code).toString("base64")}`)).default;
}
