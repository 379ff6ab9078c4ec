// Nats below the optimum against passes. It is drawn in the screen's own pixels, so that its text keeps its size.
"use strict";

// `gaps` has each method's nats after 0, 1, 2, ... passes.
function drawChart(chart, gaps, passes) {
  const draw = (tag, attributes, text = "") => {
    const made = document.createElementNS(chart.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.textContent = text;
    chart.append(made);
  };
  const mostPasses = gaps.em.length - 1, width = chart.getBoundingClientRect().width;
  const lowest = -3, highest = Math.max(Math.ceil(Math.log10(Math.max(...Object.values(gaps).flat()))), 0);
  const x = (made) => 60 + ((width - 72) * made) / mostPasses;
  const y = (gap) => 200 - (150 * (Math.max(Math.log10(gap), lowest) - lowest)) / (highest - lowest);

  chart.replaceChildren();
  draw("text", { x: 60, y: 14, "font-weight": 700 }, "Nats below the optimum");
  for (let power = lowest; power <= highest; ++power) {
    draw("line", { x1: x(0), x2: x(mostPasses), y1: y(10 ** power), y2: y(10 ** power), class: "grid" });
    const label = (power === lowest ? "≤ " : "") + (10 ** power).toLocaleString("en", { notation: "compact" });
    draw("text", { x: 55, y: y(10 ** power) + 4, "text-anchor": "end" }, label);
  }
  for (let made = 0; made <= mostPasses; made += 5) draw("text", { x: x(made), y: 218, "text-anchor": "middle" }, made);
  draw("text", { x: x(mostPasses / 2), y: 236, "text-anchor": "middle" }, "passes");
  Object.entries(gaps).forEach(([method, all], number) => {
    draw("polyline", { points: all.slice(0, passes + 1).map((gap, made) => `${x(made)},${y(gap)}`).join(" "), class: method });
    draw("circle", { cx: x(passes), cy: y(all[passes]), r: 4, class: method });
    draw("polyline", { points: `${60 + 120 * number},30 ${90 + 120 * number},30`, class: method });
    draw("text", { x: 96 + 120 * number, y: 34 }, { em: "plain EM", network: "network" }[method]);
  });
}
