// The second half of the page: editable classes, with EM and the network stepping side by side.
"use strict";

const MOST_READS = 1000000, MILLISECONDS_A_PASS = 120, LEAST_NATS_SHOWN = 0.001;
// Each row is a class: its reads, then its weight for each transcript.
const CASES = {
  "Plain to see": {
    names: ["long", "short"],
    rows: [[100, 1, 0], [10, 0, 1], [90, 1, 1]],
    story: "The unique reads are 10 to 1, so in the end the shared ones are split 10 to 1 too. EM needs only a few passes.",
  },
  "Mostly shared": {
    names: ["long", "short", "paralog"],
    rows: [[3000, 1, 1, 1], [60, 1, 0, 1], [6, 0, 1, 0], [40, 1, 0, 0.14], [15, 0.14, 0, 1], [9, 1, 0, 0]],
    story: "Nearly every read fits all three, and some tell the paralog only by a doubtful base. EM creeps.",
  },
  "One read decides": {
    names: ["long", "short"],
    rows: [[1, 1, 0], [999, 1, 1]],
    story: "One read proves long, and none proves short, so the likeliest answer gives long everything. But it wins by less than one nat.",
  },
  "Cannot be told apart": {
    names: ["long", "its copy", "short"],
    rows: [[500, 1, 1, 1], [80, 1, 1, 0], [20, 0, 0, 1]],
    story: "No read separates long from its copy, so only their sum is known. Any split is as likely as another, and both methods split evenly.",
  },
  "Two distant exons": {
    names: ["both", "first only", "second only", "neither"],
    rows: [[300, 1, 1, 0, 0], [100, 0, 0, 1, 1], [120, 1, 0, 1, 0], [280, 0, 1, 0, 1]],
    story: "Two optional exons are too far apart for one read. The reads tell how often each is used, but not whether they are used together. Many answers are equally likely, so the two methods can differ and both be at the optimum.",
  },
};

let chosen, shown, running;

function chooseCase(preset) {
  chosen = preset;
  const rows = chosen.rows.map(([reads, ...weights], number) => {
    const input = Object.assign(element("input", []), { inputMode: "numeric", autocomplete: "off", value: reads });
    input.setAttribute("aria-label", `Reads in class ${number + 1}`);
    input.addEventListener("input", solve);
    return element("tr", [element("td", input), ...weights.map((weight) => element("td", String(weight || "·"), "number"))]);
  });
  const header = element("tr", [element("th", "Reads"), ...chosen.names.map((name) => element("th", name, "number"))]);
  const caption = element("caption", "Each class's reads, and its weight for each transcript");
  byId("classes").replaceChildren(caption, element("thead", header), element("tbody", rows));
  stop();
  byId("pass").value = 0;
  solve();
}

function readsProblem(reads) {
  const wrong = reads.findIndex((count) => !(count <= MOST_READS));
  if (wrong >= 0) return `The reads in class ${wrong + 1} must be a whole number from 0 to ${MOST_READS.toLocaleString("en")}.`;
  return sum(reads) ? "" : "There are no reads to share out. Give some class at least one.";
}

// Everything below the table follows from its fields, and from nothing else.
function solve() {
  const typed = [...byId("classes").querySelectorAll("input")].map(({ value }) => value.trim());
  const reads = typed.map((text) => (/^(\d+|\d{1,3}(,\d{3})+)$/.test(text) ? Number(text.replaceAll(",", "")) : NaN));
  const edited = reads.some((count, row) => count !== chosen.rows[row][0]), problem = readsProblem(reads);
  markPreset("case-presets", (name) => CASES[name] === chosen && !edited);
  byId("story").textContent = edited ? "These are your own numbers. Reset brings the case back." : chosen.story;
  byId("case-problem").textContent = problem;
  byId("case-results").hidden = Boolean(problem);
  for (const id of ["run", "back", "step", "pass"]) byId(id).disabled = Boolean(problem);
  if (problem) return stop();

  // As in Grayling, a transcript that no read fits takes no part, and gets nothing.
  const rows = chosen.rows.map(([, ...weights], row) => ({ reads: reads[row], weights })).filter((each) => each.reads);
  const fitted = [...chosen.names.keys()].filter((at) => rows.some(({ weights }) => weights[at]));
  const classes = rows.map((each) => ({ ...each, weights: fitted.map((at) => each.weights[at]) }));
  const forAll = (counts) => chosen.names.map((_, at) => counts[fitted.indexOf(at)] ?? 0);
  const network = networkCourse(classes), { counts: best, doubt } = optimum(classes), total = sum(reads);
  if (!(doubt < LEAST_NATS_SHOWN)) byId("case-problem").textContent = "The optimum was not found for these reads, so the black marks and the nats below may be wrong.";
  const splits = equalSplits(classes, best).map(forAll);
  const varying = chosen.names.filter((_, at) => splits.length && Math.abs(splits[0][at] - splits.at(-1)[at]) > 0.1);
  shown = { total, courses: {}, gaps: {} };
  for (const [method, course] of Object.entries({ em: emCourse(classes, network.length - 1), network })) {
    shown.courses[method] = course.map(forAll);
    shown.gaps[method] = course.map((counts) => natsBelow(classes, best, counts));
    byId(method).querySelector(".bars").replaceChildren(...chosen.names.flatMap((name, at) => {
      const mark = Object.assign(element("b", []), { hidden: varying.includes(name) });
      mark.style.left = percent(forAll(best)[at], total);
      return [element("span", name), element("span", [element("i", []), mark], "track"), element("span", [], "number")];
    }));
  }
  byId("pass").max = network.length - 1;
  showSplits(splits, varying, total);
  showPass();
}

function showSplits(splits, varying, total) {
  byId("ties").textContent = splits.length
    ? `No. Each bar below splits the same reads in another way, and all are exactly as likely. These reads cannot fix the counts of ${listed(varying)}, and more of the same would not help.`
    : "Yes, with these reads. Pick “Cannot be told apart” or “Two distant exons” to see cases with many.";
  const bars = splits.map((counts) => element("div", counts.map((count, at) => {
    const part = element("span", count > 0.08 * total ? count.toFixed(0) : "", `share${at}`);
    Object.assign(part, { title: `${chosen.names[at]}: ${count.toFixed(2)}` }).style.width = percent(count, total);
    return part;
  }), "split"));
  const legend = element("p", chosen.names.map((name, at) => element("span", name, `share${at}`)), "legend");
  byId("splits").replaceChildren(...bars, ...(bars.length ? [legend] : []));
}

function whoIsCloser(passes) {
  const [em, network] = [shown.gaps.em[passes], shown.gaps.network[passes]];
  if (!passes) return "Both start from equal counts. Press Run to see which gets closer.";
  const after = `After ${passes} ${passes > 1 ? "passes" : "pass"},`;
  if (Math.abs(em - network) < LEAST_NATS_SHOWN) return `${after} both are ${em < LEAST_NATS_SHOWN ? "at the optimum" : "equally close"}.`;
  const slight = Math.abs(em - network) < 1 ? " That is under one nat, so the reads cannot say which answer is better." : "";
  return `${after} ${em < network ? "plain EM" : "the network"} is closer, by ${Math.abs(em - network).toFixed(3)} nats.${slight}`;
}

function showPass() {
  if (byId("case-results").hidden) return;
  const { valueAsNumber: passes, max } = byId("pass");
  byId("passes").textContent = `${passes} of ${max} passes`;
  byId("back").disabled = passes === 0;
  byId("step").disabled = passes === Number(max);
  for (const [method, course] of Object.entries(shown.courses)) {
    const card = byId(method), counts = course[passes];
    card.querySelectorAll(".track i").forEach((bar, at) => (bar.style.width = percent(counts[at], shown.total)));
    card.querySelectorAll(".number").forEach((number, at) => (number.textContent = counts[at].toFixed(2)));
    card.querySelector(".gap").textContent = `${shown.gaps[method][passes].toFixed(3)} nats below the optimum`;
  }
  byId("closer").textContent = whoIsCloser(passes);
  drawChart(byId("chart"), shown.gaps, passes);
}

function stop() {
  running = clearInterval(running);
  byId("run").textContent = "Run";
}

function run() {
  const slider = byId("pass");
  if (slider.value === slider.max) slider.value = 0;
  byId("run").textContent = "Pause";
  running = setInterval(() => {
    slider.stepUp();
    showPass();
    if (slider.value === slider.max) stop();
  }, MILLISECONDS_A_PASS);
}

addPresets("case-presets", CASES, chooseCase);
byId("run").addEventListener("click", () => (running ? stop() : run()));
byId("reset").addEventListener("click", () => chooseCase(chosen));
byId("pass").addEventListener("input", () => { stop(); showPass(); });
byId("back").addEventListener("click", () => { stop(); byId("pass").stepDown(); showPass(); });
byId("step").addEventListener("click", () => { stop(); byId("pass").stepUp(); showPass(); });
addEventListener("resize", showPass);
chooseCase(CASES["Mostly shared"]);
