/** The files that a crawl for content wants. Images are left out, as most are photographs. */
export const DOCUMENT_TYPES = ["application/pdf", "application/x-pdf", "office/*"];

export const DOCUMENT_PATH = /\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf)$/i;
