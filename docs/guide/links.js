// In a checkout the manual is not built, so the links to it lead to its Markdown.
"use strict";

if (location.protocol === "file:" && location.pathname.endsWith("/docs/guide/index.html"))
  for (const link of document.querySelectorAll('a[href^="../"]')) link.href = link.href.replace(/\.html$/, ".md");
