// Sorting and searching the tables that have a body for each sample.

const naturally = new Intl.Collator("en", { numeric: true }).compare;

function sortBy(head) {
  const table = head.closest("table");
  const sign = head.ariaSort === "ascending" ? -1 : 1;
  for (const each of head.parentNode.cells) each.ariaSort = null;
  head.ariaSort = sign > 0 ? "ascending" : "descending";
  const rows = [...table.tBodies].map((body) => {
    const cell = body.rows[0].cells[head.cellIndex];
    return { body, key: cell.dataset.value ?? cell.textContent };
  });
  const numeric = rows.every(({ key }) => !Number.isNaN(Number(key)));
  rows.sort((a, b) => !a.key - !b.key || sign * (numeric ? a.key - b.key : naturally(a.key, b.key)));
  table.append(...rows.map(({ body }) => body));
}

function search(text) {
  const words = text.toLowerCase().split(/\s+/);
  const bodies = [...byId("samples").tBodies];
  for (const body of bodies) {
    const cells = [...body.querySelectorAll(".name, .status, .text, .findings b")].map((cell) => cell.textContent);
    body.hidden = !words.every((word) => cells.join(" ").toLowerCase().includes(word));
  }
  const shown = bodies.filter((body) => !body.hidden).length;
  const some = `The search for “${text}” leaves ${thousands(shown)} of the ${thousands(bodies.length)} samples in this table.`;
  const none = `No sample has “${text}” in its name, status, columns of the sheet or topics of its findings.`;
  byId("found").textContent = shown === bodies.length ? "" : shown ? some : none;
}

for (const table of document.querySelectorAll("#samples, #counts")) {
  table.addEventListener("click", ({ target }) => {
    const name = target.closest("tbody")?.dataset.name;
    if (target.closest("thead th")) sortBy(target.closest("th"));
    else if (name && getSelection().isCollapsed) pick(name === picked ? null : name);
  });
}
byId("search").addEventListener("input", ({ target }) => search(target.value.trim()));
