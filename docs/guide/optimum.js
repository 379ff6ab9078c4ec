// The likeliest counts. EM would need millions of passes to reach them where one read decides over a million, so they
// are found by Newton's method, behind a barrier that keeps each count above zero and is lowered step by step.
"use strict";

// The barrier costs this many nats for each transcript. Rounding would drown a lower one.
const LOWEST_BARRIER = 1e-8, STEPS_A_BARRIER = 8;

// Gauss and Jordan's elimination, which needs no pivots on a positive definite matrix.
function solveLinear(matrix, values) {
  let rows = matrix.map((row, at) => [...row, values[at]]);
  for (const at of values.keys()) {
    const pivot = rows[at].map((value) => value / rows[at][at]);
    rows = rows.map((row, number) => (number === at ? pivot : row.map((value, column) => value - row[at] * pivot[column])));
  }
  return rows.map((row) => row.at(-1));
}

// Raises: log likelihood - sum of counts + barrier * sum of log counts. Changes are in units of each count.
function newtonStep(classes, counts, barrier) {
  const shares = classes.map((each) => counts.map((count, at) => (count * each.weights[at]) / density(each, counts)));
  const slopes = pass(classes, counts).counts.map((shared, at) => shared - counts[at] + barrier);
  const bend = (first, second) => sum(classes.map(({ reads }, row) => reads * shares[row][first] * shares[row][second]));
  const changes = solveLinear(counts.map((_, first) => counts.map((__, second) => bend(first, second) + (first === second ? barrier : 0))), slopes);
  // Nesterov's damping, under which no count falls to zero.
  const damping = 1 + Math.sqrt(sum(changes.map((change, at) => change * slopes[at])) / barrier);
  return counts.map((count, at) => count * (1 + changes[at] / damping));
}

// The counts, and the most nats by which any others could beat them.
function optimum(classes) {
  let counts = evenStart(classes);
  for (let barrier = totalReads(classes); barrier > LOWEST_BARRIER; barrier /= 2)
    for (let step = 0; step < STEPS_A_BARRIER; ++step) counts = newtonStep(classes, counts, barrier);
  return { counts, doubt: mostNatsLeft(classes, counts, pass(classes, counts).gradients) };
}
