// What both halves of the page build with. Text goes in as text, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);

function element(tag, content, className = "") {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...[content].flat());
  return made;
}

const percent = (part, whole) => `${(100 * part) / whole}%`;
const listed = (names) => new Intl.ListFormat("en").format(names);

function addPresets(id, presets, choose) {
  for (const [name, preset] of Object.entries(presets)) {
    const button = element("button", name);
    button.addEventListener("click", () => choose(preset));
    byId(id).append(button);
  }
}

function markPreset(id, isChosen) {
  for (const button of byId(id).children) button.setAttribute("aria-pressed", isChosen(button.textContent));
}
