// The first half of the page: an editable read, its k-mers and its alignments.
"use strict";

const EXONS = {
  first: "GCTAGTCAATGCGTACCTGAGATTCGCAGTCATGGACTTCAGCGATACGGTCTAAGCTGCATCGTGACTA",
  middle: "CCGATTGACGGATCATGCTTCAGGTACGAATCTGGCACTG",
  last: "ATCGGCTTAACGTGCAGATCCTAGTGGCATTCGACAGCTTGAGCCATAGTCGGATACCGTTCAGAGTCAC",
};
const spliceIn = (text, at, removed, added) => text.slice(0, at) + added + text.slice(at + removed);
const CHANGES = [[14, "T"], [54, "C"]];
const PARALOG_EXON = CHANGES.reduce((exon, [at, base]) => spliceIn(exon, at, 1, base), EXONS.last);
const TRANSCRIPTS = {
  long: EXONS.first + EXONS.middle + EXONS.last,
  short: EXONS.first + EXONS.last,
  paralog: EXONS.first + EXONS.middle + PARALOG_EXON,
};
const OVER_ONE_DIFFERENCE = TRANSCRIPTS.paralog.slice(85, 145);
const READS = {
  "Shared exon": EXONS.first.slice(5, 65),
  "Splice junction": TRANSCRIPTS.short.slice(30, 90),
  "A sure base": OVER_ONE_DIFFERENCE,
  "A doubtful base": spliceIn(OVER_ONE_DIFFERENCE, 39, 1, "t"),
  "Conflicting k-mers": spliceIn(EXONS.last.slice(4, 64), 10, 1, "t"),
  "A deletion": spliceIn(TRANSCRIPTS.long.slice(45, 107), 30, 2, ""),
};

// A transcript's exons on the places of long's, with a bar under the bases that these `columns` of an alignment cover.
function transcriptView(name, columns) {
  const second = EXONS.first.length, third = second + EXONS.middle.length, end = TRANSCRIPTS.long.length;
  const box = (from, to, className, text = "") => {
    const made = element("span", text, className);
    Object.assign(made.style, { left: percent(from, end), width: percent(to - from, end) });
    return made;
  };
  const exons = [[0, second, 1], [second, third, 2], [third, end, 3]].filter(([, , number]) => name !== "short" || number !== 2);
  const parts = exons.map(([from, to, number]) => box(from, to, "exon", `exon ${number}`));
  if (name === "paralog") parts.push(...CHANGES.map(([at]) => box(third + at, third + at + 1, "change")));
  let offset = 0;
  for (const [from, to] of columns ? exons : []) {
    const first = Math.max(columns[0].column - offset, 0), last = Math.min(columns.at(-1).column + 1 - offset, to - from);
    if (first < last) parts.push(box(from + first, from + last, "covered"));
    offset += to - from;
  }
  return [element("b", name), element("div", parts, "transcript")];
}

// Each column is a box of its own, so that the alignment wraps on a narrow screen.
function alignmentView(read, transcript, columns) {
  const pair = (above, below, kind) => element("span", [element("span", above), element("span", below)], kind);
  const clipped = (text) => [...text].map((letter) => pair(letter, "", "clip"));
  const aligned = columns.map(({ kind, row, column }) =>
    pair(kind === "deletion" ? "-" : read[row], kind === "insertion" ? "-" : kind === "match" ? "·" : transcript[column], kind));
  return element("div", [...clipped(read.slice(0, columns[0].row)), ...aligned, ...clipped(read.slice(columns.at(-1).row + 1))], "alignment");
}

function placementView(read, name, result, held, kept) {
  const strip = element("span", held.map((holds) => element("i", "", holds ? "held" : "")), "strip");
  const found = `It holds ${held.filter(Boolean).length} of the read's ${held.length} k-mers.`;
  const weight = element("b", result.reason ? "0" : String(Number(result.weight.toPrecision(2))), "weight");
  const score = result.columns ? ["Score: ", element("span", String(result.score), "score"), ". "] : [];
  const doubt = result.weight && result.shared < PACKAGE.seedLength ? `. An exact match of under ${PACKAGE.seedLength} bases is not sure to be found.` : "";
  return element("div", [
    element("h3", name),
    element("div", [strip, element("p", [found, element("br", []), "Weight by k-mers: ", element("b", kept ? "1" : "0", "kept")])]),
    element("div", [
      result.columns ? alignmentView(read, TRANSCRIPTS[name], result.columns) : "",
      element("p", [...score, "Weight by alignment: ", weight, result.reason ? `, since ${result.reason}.` : doubt]),
    ]),
  ], "placement");
}

function showRead() {
  const { read, notes, problem } = typedRead(byId("read").value);
  const names = Object.keys(TRANSCRIPTS), transcripts = Object.values(TRANSCRIPTS), results = problem ? [] : weigh(read, transcripts);
  byId("read-problem").textContent = problem ?? notes.join(" ");
  byId("read-results").hidden = Boolean(problem);
  markPreset("read-presets", (name) => READS[name] === read);
  byId("transcripts").replaceChildren(...names.flatMap((name, number) => transcriptView(name, results[number]?.weight && results[number].columns)));
  if (problem) return;

  const { holders, known, kept } = pseudoalign(read, transcripts);
  byId("placements").replaceChildren(...names.map((name, number) =>
    placementView(read, name, results[number], holders.map((holds) => holds[number]), kept[number])));
  const list = (chosen) => listed(names.filter((_, number) => chosen[number]));
  byId("by-kmers").textContent = !holders.length ? `The read is shorter than ${KMER} bases, so it has no k-mer, and is lost.`
    : !known ? "None of the read's k-mers is in a transcript, so the read is lost."
    : !kept.includes(true) ? "No transcript holds all the k-mers that were found, so the read is lost."
    : `The read counts for ${list(kept)}${kept.filter(Boolean).length > 1 ? ", equally" : " alone"}.`;
  const likeliest = results.map((result) => result.weight === 1), possible = results.map((result) => result.weight < 1);
  byId("by-alignment").textContent = !likeliest.includes(true) ? "The read fits none of the three, so it is not counted."
    : `The read fits ${list(likeliest)} best.${possible.includes(true) ? ` It could also come from ${list(possible)}, at a lower weight.` : ""}`;
}

addPresets("read-presets", READS, (read) => { byId("read").value = read; showRead(); });
byId("read").addEventListener("input", showRead);
byId("read").value = READS["A doubtful base"];
showRead();
