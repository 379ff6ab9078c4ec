// What the page's other scripts share. page.py joins them all into one.
"use strict";

const byId = (id) => document.getElementById(id);
const thousands = (number, digits = 0) => number.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
const data = JSON.parse(byId("data").textContent);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

document.body.classList.add("scripted");
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((each) => (each.open = true)));
