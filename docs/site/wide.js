// Figures and tables that are wider than the page scroll sideways, and say so. A figure also opens alone, to be zoomed.
"use strict";

// Figures have up to 300 pixels to the inch. At a smaller scale than this, their labels cannot be read.
const LEAST_SCALE = 1 / 3;

function frameFigure(image) {
  const frame = Object.assign(document.createElement("span"), { className: "figure" });
  const link = Object.assign(document.createElement("a"), { href: image.src, title: "Open this figure" });
  image.replaceWith(frame);
  frame.append(link);
  link.append(image);
  image.decode().then(() => frame.style.setProperty("--readable-width", `${LEAST_SCALE * image.naturalWidth}px`));
}

function hintAtOverflow(frame) {
  const hint = Object.assign(document.createElement("span"), { className: "sideways", textContent: "Scroll sideways for more →" });
  frame.before(hint);
  const update = () => {
    const beyond = frame.scrollWidth - frame.clientWidth;
    hint.hidden = beyond < 2;
    frame.classList.toggle("continues", beyond - frame.scrollLeft >= 2);
  };
  frame.addEventListener("scroll", update);
  const observer = new ResizeObserver(update);
  observer.observe(frame);
  observer.observe(frame.firstElementChild);
}

// The theme has put each table in a frame by the time that it calls this.
document$.subscribe(() => {
  document.querySelectorAll("article p > img").forEach(frameFigure);
  document.querySelectorAll(".figure, .md-typeset__scrollwrap").forEach(hintAtOverflow);
});
