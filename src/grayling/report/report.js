// Sorting, searching and picking samples, the gene lookup, and the plots that report/plot.py describes.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const table = document.getElementById("samples");
const order = new Intl.Collator("en", { numeric: true });
const INK = "#1c2733";
const MARKERS = ["circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "x"];
const inSight = new Set();
let picked = null;

// Plotly reads some HTML in its labels.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const short = (text, most) => plain(text.length > most ? `${text.slice(0, most / 2)}…${text.slice(1 - most / 2)}` : text);

function trace(plot, series, number) {
  let { x, y, samples } = series;
  if (plot.kind === "curves") {
    // One trace with gaps, which draws hundreds of curves quickly.
    samples = samples.flatMap((name) => Array(x.length + 1).fill(name));
    [x, y] = [y.flatMap(() => [...x, null]), y.flatMap((row) => [...row, null])];
  }
  const mode = { points: "markers", curves: "lines", paths: "lines+markers" }[plot.kind];
  const look = plot.kind === "stack"
    ? { type: "bar", marker: { color: series.color } }
    : { mode, line: { color: series.color, width: 1.3 }, marker: { color: series.color, symbol: MARKERS[number % MARKERS.length], size: x.length > 100 ? 5 : 8 } };
  const label = plot.kind === "stack" || plot.kind === "paths" ? `${plain(series.label)}: ` : "";
  const hovertext = y.map((value, at) => `${samples.length ? `${plain(samples[at])}<br>` : ""}${series.notes ? plain(series.notes[at]) : label + value}`);
  return { x, y, name: short(series.label, 24), customdata: samples, hovertext, hoverinfo: "text", ...look };
}

function marks(plot) {
  const holders = plot.series.filter((series) => series.samples.includes(picked));
  if (!holders.length) return [];
  const [series] = holders;
  const at = series.samples.indexOf(picked);
  const mark = { name: short(picked, 24), meta: "picked", hoverinfo: "skip", cliponaxis: false };
  if (plot.kind === "curves") return [{ ...mark, x: series.x, y: series.y[at], mode: "lines", line: { color: INK, width: 3 } }];
  const y = holders.reduce((sum, each) => sum + each.y[at], 0);
  return [{ ...mark, x: [series.x[at]], y: [y], mode: "markers", marker: { symbol: "circle-open", size: 17, color: INK, line: { width: 2.5 } } }];
}

// Starting Plotly takes longer than the rest of the page, so it waits as text for the first plot.
function startPlotly() {
  const source = document.querySelector("script[type='text/plain']");
  source?.replaceWith(Object.assign(document.createElement("script"), { text: source.text }));
}

function draw(box) {
  const plot = data.plots[box.id];
  if (!plot || box.shown === picked) return;
  startPlotly();
  const axis = (name, label) => ({ title: { text: plain(label), standoff: 6 }, automargin: true, zeroline: false, gridcolor: "#e4e8ec", ...(plot.logarithmic.includes(name) && { type: "log", dtick: 1, exponentformat: "none" }) });
  const names = plot.named ? plot.by_sample : [];
  const bySample = { tickvals: names.map((_, at) => at), ticktext: names.map((name) => short(name, 16)), range: [-0.6, plot.by_sample.length - 0.4] };
  const traces = [...plot.series.map((series, number) => trace(plot, series, number)), ...marks(plot)];
  const layout = {
    xaxis: plot.by_sample.length ? { ...axis("x", plot.named ? "" : plot.x_label || "samples, by name"), ...bySample } : axis("x", plot.x_label),
    yaxis: { ...axis("y", plot.y_label), ...(plot.span && { range: [...plot.span] }) },
    legend: { orientation: "h", yanchor: "bottom", y: 1.02, traceorder: "normal" },
    margin: { l: 10, r: 12, t: 14, b: 10 },
    font: { family: "system-ui, sans-serif", size: 11, color: INK },
    barmode: "stack",
    bargap: plot.named ? 0.15 : 0,
    hovermode: "closest",
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
  };
  const isNew = !box.data;
  box.shown = picked;
  Plotly.react(box, traces, layout, { displayModeBar: false, responsive: true });
  if (isNew) box.on("plotly_click", ({ points }) => points[0].customdata && pick(points[0].customdata));
}

function pick(name) {
  picked = name === picked ? null : name;
  for (const body of table.tBodies) body.classList.toggle("picked", body.dataset.name === picked);
  document.getElementById("picked").textContent = picked === null ? "" : `${picked} is marked in the plots.`;
  startDrawing();
}

function sortBy(head) {
  const sign = head.ariaSort === "ascending" ? -1 : 1;
  for (const each of head.parentNode.cells) each.ariaSort = null;
  head.ariaSort = sign > 0 ? "ascending" : "descending";
  const rows = [...table.tBodies].map((body) => {
    const cell = body.rows[0].cells[head.cellIndex];
    return { body, key: cell.dataset.value ?? cell.textContent };
  });
  const numeric = rows.every(({ key }) => !Number.isNaN(Number(key)));
  rows.sort((a, b) => !a.key - !b.key || sign * (numeric ? a.key - b.key : order.compare(a.key, b.key)));
  table.append(...rows.map(({ body }) => body));
}

function search(text) {
  const words = text.toLowerCase().split(/\s+/);
  for (const body of table.tBodies) {
    const cells = [...body.querySelectorAll("[scope=row], .status, .text, .findings b")].map((cell) => cell.textContent);
    body.hidden = !words.every((word) => cells.join(" ").toLowerCase().includes(word));
  }
}

function inflate(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

let genes;
async function lookUp() {
  genes ??= Promise.all([inflate(data.genes.names).json(), inflate(data.genes.counts).arrayBuffer()]);
  const [names, buffer] = await genes;
  const wanted = document.getElementById("gene").value.trim().toLowerCase();
  const answer = document.getElementById("answer");
  const box = document.getElementById("lookup");
  const where = (test) => names.flatMap(([id, symbol], row) => (test(id.toLowerCase(), symbol.toLowerCase()) ? [row] : []));
  const label = (row) => (names[row][1] ? `${names[row][1]} (${names[row][0]})` : names[row][0]);
  const unversioned = (id) => id.replace(/\.\d+$/, "");
  const exact = where((id, symbol) => wanted && (id === wanted || symbol === wanted));
  const [row, ...others] = exact.length ? exact : where((id) => unversioned(id) === unversioned(wanted));
  box.style.display = row === undefined ? "none" : "";
  if (row === undefined) {
    const near = where((id, symbol) => id.includes(wanted) || symbol.includes(wanted)).slice(0, 8);
    answer.textContent = !wanted ? "" : near.length ? `Did you mean ${near.map(label).join(", ")}?` : "Nothing has that name.";
    return;
  }

  const { samples, totals } = data.genes;
  const bytes = new Uint8Array(buffer);
  const counts = samples.map((_, at) => [3, 2, 1, 0].reduce((sum, plane) => 256 * sum + bytes[(plane * samples.length + at) * names.length + row], 0));
  const column = document.getElementById("grouping")?.value;
  const values = column ? data.columns[column].map((value) => value || "none") : samples;
  const groups = [...new Set(values)].sort(order.compare);
  const y = counts.map((count, at) => (1e6 * count) / totals[at]);
  const series = {
    label: label(row),
    color: "#0072B2",
    x: values.map((value, at) => groups.indexOf(value) + (column ? 0.4 * ((at * 0.618) % 1) - 0.2 : 0)),
    y,
    samples,
    notes: counts.map((count) => `${count.toLocaleString("en")} fragments`),
  };
  const top = Math.max(...y, 1);
  data.plots.lookup = { kind: "points", series: [series], by_sample: groups, named: groups.length <= 30, x_label: column ?? "", y_label: "counts per million", logarithmic: "", span: [-0.04 * top, 1.08 * top] };
  const mean = (group) => Math.round(counts.reduce((sum, count, at) => sum + count * (values[at] === group), 0) / values.filter((value) => value === group).length);
  const means = groups.length > 12 ? "" : ` ${column ? "Mean fragments" : "Fragments"}: ${groups.map((group) => `${group} ${mean(group).toLocaleString("en")}`).join("; ")}.`;
  answer.textContent = `${label(row)}.${means}${others.length ? ` That name also fits ${others.slice(0, 8).map(label).join(", ")}.` : ""}`;
  box.shown = undefined;
  draw(box);
}

document.body.classList.add("scripted");
table.addEventListener("click", ({ target }) => {
  if (target.closest("thead th")) sortBy(target.closest("th"));
  else if (target.closest("tbody") && getSelection().isCollapsed) pick(target.closest("tbody").dataset.name);
});
document.getElementById("search").addEventListener("input", ({ target }) => search(target.value));
for (const id of ["gene", "grouping"]) document.getElementById(id)?.addEventListener("input", lookUp);
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((each) => (each.open = true)));

// So that the page opens at once, only plots near the window are drawn, and only after the reader has turned to them.
let drawing = false;
function startDrawing() {
  drawing = true;
  inSight.forEach(draw);
}
addEventListener("scroll", startDrawing, { once: true });
document.querySelectorAll("figure").forEach((each) => each.addEventListener("pointerenter", startDrawing));
const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inSight[isIntersecting ? "add" : "delete"](target);
  if (drawing) inSight.forEach(draw);
}, { rootMargin: "200px" });
document.querySelectorAll(".plot").forEach((box) => watcher.observe(box));
if (data.genes) document.getElementById("lookup").style.display = "none";
