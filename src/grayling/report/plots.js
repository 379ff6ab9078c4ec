// Pointing at the plots that drawing.py drew, and marking one sample in all of them. Lengths are in a plot's own units.

const REACH = 20; // of a finger or a pointer
const RING = 7;
const GAPS = [RING + 2, 24, 45, 75];
const SIDES = [[0, -1], [1, 0], [-1, 0], [0, 1], [1, -1], [-1, -1], [1, 1], [-1, 1]];
const MOST_TOLD = 8;
let picked = null;
let lastTapped = null;

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const isPoint = (mark) => mark.tagName === "use";

function corners(mark) {
  if (isPoint(mark)) return [{ x: Number(mark.getAttribute("x")), y: Number(mark.getAttribute("y")) }];
  return (mark.corners ??= [...mark.getAttribute("d").matchAll(/[ML] (\S+) (\S+)/g)].map(([, x, y]) => ({ x: Number(x), y: Number(y) })));
}

function distance(mark, { x, y }) {
  const toStretches = corners(mark).map((from, at, all) => {
    const to = all[at + 1] ?? from;
    const [across, up] = [to.x - from.x, to.y - from.y];
    const along = clamp(((x - from.x) * across + (y - from.y) * up) / (across ** 2 + up ** 2 || 1), 0, 1);
    return Math.hypot(from.x + along * across - x, from.y + along * up - y);
  });
  return Math.min(...toStretches);
}

// The nearest mark, and then the points that it hides. A finger never hovers, so only the event's own place counts.
function marksAt(plot, event) {
  const place = new DOMPoint(event.clientX, event.clientY).matrixTransform(plot.getScreenCTM().inverse());
  const marks = [...plot.querySelectorAll("[data-note]")];
  const distances = marks.map((mark) => distance(mark, place));
  const least = Math.min(...distances);
  const nearest = marks[distances.indexOf(least)];
  if (least > REACH && !event.target.closest(".column")) return [];
  const [center] = corners(nearest);
  return [nearest, ...marks.filter((mark) => mark !== nearest && isPoint(mark) && distance(mark, center) < data.hiding)];
}

function tell(marks, event) {
  const tip = byId("tip");
  const lines = marks.slice(0, MOST_TOLD).map(({ dataset }) => [dataset.sample, dataset.note].filter(Boolean).join(": "));
  if (marks.length > MOST_TOLD) lines.push(`and ${marks.length - MOST_TOLD} more`);
  tip.textContent = lines.join("\n");
  if (!marks.length) return;
  tip.style.left = "0";
  const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
  tip.style.left = `${clamp(event.pageX - tip.offsetWidth / 2, 4, room)}px`;
  tip.style.top = `${event.pageY - tip.offsetHeight - 28}px`;
}

// Further taps on one place go through the samples that lie there, and then mark none.
function tap(marks) {
  const names = [...new Set(marks.map((mark) => mark.dataset.sample).filter(Boolean))];
  const isAgain = marks[0] === lastTapped || names[0] === picked;
  if (names.length) pick(names[isAgain ? names.indexOf(picked) + 1 : 0] ?? null);
  lastTapped = marks[0];
}

function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

// As near to the place as other text allows, and within the plot.
function nameAt(plot, layer, { x, y }) {
  const label = layer.appendChild(shape("text", {}));
  label.textContent = picked.length > 40 ? `${picked.slice(0, 20)}…${picked.slice(-19)}` : picked;
  const { width, height } = label.getBBox();
  const others = [...plot.querySelectorAll("g:is(.text, .name, .pile)")].map((each) => each.getBBox());
  const places = GAPS.flatMap((gap) => SIDES.map(([across, down]) => {
    const left = clamp(x + across * (gap + width / 2) - width / 2, 2, plot.viewBox.baseVal.width - width - 2);
    const top = clamp(y + down * (gap + height / 2) - height / 2, 0, plot.viewBox.baseVal.height - height);
    const covers = (box) => left < box.x + box.width && box.x < left + width && top < box.y + box.height && box.y < top + height;
    return { left, top, gap, covered: others.filter(covers).length + 2 * covers({ x, y, width: 0, height: 0 }) };
  }));
  const [{ left, top, gap }] = places.sort((a, b) => a.covered - b.covered);
  label.setAttribute("x", left);
  label.setAttribute("y", top + 0.8 * height);
  if (gap > GAPS[0]) layer.append(shape("line", { x1: x, y1: y, x2: clamp(x, left, left + width), y2: clamp(y, top, top + height) }));
}

function markIn(plot) {
  plot.querySelector(".marked")?.remove();
  const names = [...plot.querySelectorAll("g.name")];
  const name = names.find((each) => each.textContent === picked);
  for (const each of names) each.classList.toggle("strong", each === name);
  const marks = [...plot.querySelectorAll("[data-sample]")].filter((mark) => mark.dataset.sample === picked);
  if (!marks.length) return;
  const layer = plot.appendChild(shape("g", { class: "marked" }));
  for (const mark of marks) {
    const [{ x, y }] = corners(mark);
    layer.append(isPoint(mark) ? shape("circle", { cx: x, cy: y, r: RING }) : shape("path", { d: mark.getAttribute("d") }));
  }
  if (!name) nameAt(plot, layer, corners(marks[0]).reduce((top, corner) => (corner.y < top.y ? corner : top)));
}

function pick(name) {
  picked = name;
  for (const body of document.querySelectorAll("tbody[data-name]")) body.classList.toggle("picked", body.dataset.name === picked);
  document.querySelectorAll(".plot").forEach(markIn);
  byId("picked").textContent = picked === null ? "" : `${picked} is marked in the plots that show it.`;
}

for (const type of ["pointermove", "click"]) {
  document.addEventListener(type, (event) => {
    if (type === "pointermove" && event.pointerType === "touch") return;
    const plot = event.target.closest?.(".plot");
    const marks = plot ? marksAt(plot, event) : [];
    if (type === "click") tap(marks);
    tell(marks, event);
  });
}
