// One read against a few transcripts: by its k-mers, and by alignment with Grayling's scores and weights.
"use strict";

const KMER = 31;
const MATCH = 2, GAP_OPEN = 14, GAP_EXTEND = 1, CLIP_OPEN = 10;
const qualityOf = (letter) => (letter === letter.toUpperCase() ? PACKAGE.qualities.high : PACKAGE.qualities.low);
const isUnknown = (letter) => letter.toUpperCase() === "N";
const mismatchPenalty = (quality) => Math.min(Math.max(Math.floor((5 * quality + 2) / 16), 1), 9);

// For each k-mer of the read, the transcripts that hold it; and those that hold every k-mer that any holds.
function pseudoalign(read, transcripts) {
  const bases = read.toUpperCase();
  const holders = Array.from({ length: Math.max(bases.length - KMER + 1, 0) }, (_, at) =>
    transcripts.map((transcript) => transcript.includes(bases.slice(at, at + KMER))));
  const known = holders.filter((holds) => holds.includes(true));
  const kept = transcripts.map((_, number) => known.length > 0 && known.every((holds) => holds[number]));
  return { holders, known: known.length, kept };
}

function longestShared(read, transcript) {
  const bases = read.toUpperCase();
  let longest = 0;
  for (let at = 0; at + longest < bases.length; ++at)
    while (at + longest < bases.length && transcript.includes(bases.slice(at, at + longest + 1))) ++longest;
  return longest;
}

// Affine gaps (Gotoh 1982), where either end of the read may be clipped at a price. A cell is the best path that ends
// there, as a linked list of columns.
function align(read, transcript) {
  const none = { score: -Infinity };
  const extended = (path, gain, kind, row, column) => ({ score: path.score + gain, before: path, kind, row, column });
  const better = (first, second) => (second.score > first.score ? second : first);
  const gap = (opened, continued, ...place) =>
    better(extended(opened, -GAP_OPEN - GAP_EXTEND, ...place), extended(continued, -GAP_EXTEND, ...place));

  let above = Array(transcript.length + 1).fill(none), insertions = [...above], best = none;
  for (let row = 0; row < read.length; ++row) {
    const cells = [none], start = { score: row ? -CLIP_OPEN : 0 }, ending = row + 1 < read.length ? CLIP_OPEN : 0;
    let deletion = none;
    for (let column = 0; column < transcript.length; ++column) {
      const same = read[row].toUpperCase() === transcript[column];
      const gain = same ? MATCH : -mismatchPenalty(isUnknown(read[row]) ? 0 : qualityOf(read[row]));
      const diagonal = extended(better(above[column], start), gain, same ? "match" : "mismatch", row, column);
      insertions[column + 1] = gap(above[column + 1], insertions[column + 1], "insertion", row, column);
      deletion = gap(cells[column], deletion, "deletion", row, column);
      cells.push(better(better(diagonal, insertions[column + 1]), deletion));
      if (diagonal.score - ending >= best.score) best = { ...diagonal, score: diagonal.score - ending };
    }
    above = cells;
  }
  const columns = [];
  for (let path = best; path.before; path = path.before) columns.unshift(path);
  return { score: best.score, columns };
}

// The log probability of an alignment's edits, in 1/256 nats, against a perfect match.
function logWeight(read, columns) {
  const { mismatch, ...bySize } = PACKAGE.editTerms;
  const clips = [columns[0].row, read.length - 1 - columns.at(-1).row];
  let sum = clips.reduce((total, size) => total + (size ? bySize.clip[size] : 0), 0), run = 0;
  columns.forEach(({ kind, row }, at) => {
    if (kind === "mismatch" && !isUnknown(read[row])) sum += mismatch[qualityOf(read[row])];
    if (!bySize[kind]) return;
    ++run;
    if (columns[at + 1]?.kind === kind) return;
    sum += bySize[kind][run];
    run = 0;
  });
  return sum;
}

// For each transcript: its alignment, and either a weight or the reason why it has none.
function weigh(read, transcripts) {
  const results = transcripts.map((transcript) => {
    const shared = longestShared(read, transcript);
    if (shared < PACKAGE.minimizerLength || read.length < PACKAGE.seedLength) return { shared, reason: "it shares no long run of bases with the read" };
    const alignment = align(read, transcript);
    const good = 20 * alignment.score >= 11 * MATCH * read.length;
    return { shared, ...alignment, reason: good ? null : "the score is too low" };
  });
  const standing = () => results.filter((result) => !result.reason);
  const bestScore = Math.max(...standing().map((result) => result.score));
  for (const result of standing()) {
    if (result.score < bestScore - PACKAGE.margin) result.reason = "another transcript scores far higher";
    else result.logWeight = logWeight(read, result.columns);
  }
  const bestWeight = Math.max(...standing().map((result) => result.logWeight));
  for (const result of standing()) {
    // Weights are rounded to a few values, so that fragments merge into classes. Grayling goes up or down by chance.
    const loss = Math.round((bestWeight - result.logWeight) / 8) / 32;
    const rounded = PACKAGE.losses.reduce((a, b) => (Math.abs(b - loss) < Math.abs(a - loss) ? b : a));
    if (loss > PACKAGE.losses.at(-1) + 1) result.reason = "another transcript is far likelier";
    else result.weight = Math.exp(-rounded);
  }
  return results;
}
