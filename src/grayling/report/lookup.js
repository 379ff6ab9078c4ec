// Looking up a gene in the counts that lookup.py embeds.

const LEAST_LIKENESS = 0.6;
const MOST_SUGGESTED = 6;
const MOST_MEANS = 12;
let unpacked;

function inflate(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

async function unpack() {
  const [names, buffer] = await Promise.all([inflate(data.genes.names).json(), inflate(data.genes.counts).arrayBuffer()]);
  const [bytes, { samples }] = [new Uint8Array(buffer), data.genes];
  return names.map(([id, symbol], row) => ({
    id,
    symbol,
    label: symbol ? `${symbol} (${id})` : id,
    keys: [symbol, unversioned(id), id].filter(Boolean).map((name) => name.toLowerCase()),
    counts: () => samples.map((_, at) => [3, 2, 1, 0].reduce((sum, plane) => 256 * sum + bytes[(plane * samples.length + at) * names.length + row], 0)),
  }));
}

const unversioned = (id) => id.replace(/\.\d+$/, "");

// One less the share of letters to add, drop, change or swap with a neighbor. 0 where the lengths alone rule a match out.
function likeness(first, second) {
  const longest = Math.max(first.length, second.length);
  if (Math.min(first.length, second.length) < LEAST_LIKENESS * longest) return 0;
  let [older, last] = [[], [...Array(second.length + 1).keys()]];
  for (let row = 0; row < first.length; row++) {
    const edits = [row + 1];
    for (let at = 0; at < second.length; at++) {
      const isSwap = row && at && first[row] === second[at - 1] && first[row - 1] === second[at];
      edits.push(Math.min(last[at] + (first[row] !== second[at]), last[at + 1] + 1, edits[at] + 1, isSwap ? older[at - 1] + 1 : longest));
    }
    [older, last] = [last, edits];
  }
  return 1 - last[second.length] / longest;
}

// Names that hold what was typed come before those that resemble it.
function nearMatches(genes, wanted) {
  const score = (key) => (key.includes(wanted) ? 1 + key.startsWith(wanted) + wanted.length / key.length : likeness(key, wanted));
  const scored = genes.map((gene) => ({ gene, score: Math.max(...gene.keys.map(score)) })).filter((each) => each.score >= LEAST_LIKENESS);
  return scored.sort((a, b) => b.score - a.score).slice(0, MOST_SUGGESTED).map(({ gene }) => gene);
}

function exactMatches(genes, typed) {
  const wanted = typed.toLowerCase();
  const tests = [
    (gene) => gene.id === typed,
    (gene) => gene.symbol === typed,
    (gene) => gene.keys.includes(wanted),
    (gene) => unversioned(gene.id.toLowerCase()) === unversioned(wanted),
  ];
  return tests.map((test) => genes.filter(test)).find((found) => found.length) ?? [];
}

function choices(genes, some) {
  const take = (gene) => {
    byId("gene").value = gene.symbol && exactMatches(genes, gene.symbol)[0] === gene ? gene.symbol : gene.id;
    lookUp();
  };
  return some.flatMap((gene) => [" ", element("button", { onclick: () => take(gene) }, gene.label)]);
}

// Each grouping's plot comes drawn, with its points at zero. They are raised here, and its ticks get their numbers.
function showPlot(grouping, rows) {
  const plot = byId(`grouping-${grouping}`).content.firstElementChild.cloneNode(true);
  const ticks = [...plot.querySelectorAll(".ytick")];
  const [zero, first] = ticks.map((tick) => corners(tick.querySelector("use"))[0].y);
  const leastStep = Math.max(...rows.map((row) => row.rate), 1) / (ticks.length - 1);
  const step = [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10].map((each) => each * 10 ** Math.floor(Math.log10(leastStep))).find((each) => each >= leastStep);
  ticks.forEach((tick, at) => (tick.querySelector("text").textContent = (at * step).toLocaleString("en")));
  plot.querySelectorAll("[data-sample]").forEach((point, at) => {
    point.setAttribute("y", zero + ((first - zero) * rows[at].rate) / step);
    point.dataset.note = `${thousands(rows[at].count)} fragments`;
  });
  byId("lookup").replaceChildren(plot);
  markIn(plot);
}

function showTable(column, rows) {
  const table = byId("counts");
  const heads = table.tHead.rows[0].cells;
  for (const head of heads) head.ariaSort = null;
  heads[1].hidden = !column;
  heads[1].firstChild.textContent = column;
  const figure = (value, digits) => {
    const cell = element("td", { className: "number" }, thousands(value, digits));
    cell.dataset.value = value;
    return cell;
  };
  const bodies = [...rows].sort((a, b) => naturally(a.group, b.group)).map(({ sample, status, group, count, rate }) => {
    const name = element("th", { scope: "row", className: "name" }, element("button", {}, sample));
    const cells = [name, element("td", { className: "text", hidden: !column }, group), figure(count, 0), figure(rate, 1)];
    const body = element("tbody", { className: sample === picked ? `${status} picked` : status }, element("tr", {}, ...cells));
    body.dataset.name = sample;
    return body;
  });
  table.replaceChildren(table.tHead, ...bodies);
}

function means(rows) {
  const groups = [...new Set(rows.map((row) => row.group))].sort(naturally);
  const mean = (group) => rows.filter((row) => row.group === group).reduce((sum, row, _, all) => sum + row.count / all.length, 0);
  return groups.length > MOST_MEANS ? "" : ` Mean fragments: ${groups.map((group) => `${group} ${thousands(mean(group))}`).join("; ")}.`;
}

async function lookUp() {
  const genes = await (unpacked ??= unpack());
  const [typed, answer] = [byId("gene").value.trim(), byId("answer")];
  const [gene, ...others] = typed ? exactMatches(genes, typed) : [];
  byId("result").hidden = !gene;
  if (!typed) return answer.replaceChildren();
  if (!gene) {
    const near = nearMatches(genes, typed.toLowerCase());
    const hint = genes.some((each) => each.symbol) ? "" : " These results have no symbols, so give an identifier.";
    const opening = near.length ? `No name is spelled “${typed}”. Did you mean` : `The reference has no name like “${typed}”.`;
    return answer.replaceChildren(opening, ...choices(genes, near), near.length ? ` Enter takes the first.${hint}` : hint);
  }
  const grouping = byId("grouping")?.selectedIndex ?? 0;
  const { samples, statuses, totals, groupings } = data.genes;
  const { column, groups } = groupings[grouping];
  const rows = gene.counts().map((count, at) => ({ sample: samples[at], status: statuses[at], group: groups[at], count, rate: (1e6 * count) / totals[at] }));
  const also = others.length ? [" That name also fits", ...choices(genes, others.slice(0, MOST_SUGGESTED))] : [];
  answer.replaceChildren(element("b", {}, gene.label), `.${column ? means(rows) : ""}`, ...also);
  showPlot(grouping, rows);
  showTable(column, rows);
}

for (const id of ["gene", "grouping"]) byId(id)?.addEventListener("input", lookUp);
byId("gene")?.addEventListener("keydown", async ({ key }) => {
  if (key !== "Enter") return;
  await lookUp();
  if (byId("result").hidden) byId("answer").querySelector("button")?.click();
});
