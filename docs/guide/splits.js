// Counts that are as likely as the optimum: those that leave every class's density, and the total, as they are.
"use strict";

const SPLITS_SHOWN = 5;

// The vectors at right angles to all `rows`, by Gram and Schmidt.
function flatDirections(rows) {
  const basis = [], dot = (first, second) => sum(first.map((value, at) => value * second[at]));
  const extend = (vector) => {
    const rest = basis.reduce((left, unit) => left.map((value, at) => value - dot(left, unit) * unit[at]), vector);
    const size = Math.hypot(...rest);
    if (size > 1e-9) basis.push(rest.map((value) => value / size));
  };
  rows.forEach(extend);
  const rank = basis.length;
  rows[0].forEach((_, axis, all) => extend(all.map((__, at) => Number(at === axis))));
  return basis.slice(rank);
}

// Even steps along the longest straight stretch of such counts, from the optimum `best`. None if it is under one read.
function equalSplits(classes, best) {
  const directions = flatDirections([...classes.map(({ weights }) => weights), best.map(() => 1)]);
  const stretches = directions.map((direction) => {
    const room = (sign) => Math.min(...best.map((count, at) => (sign * direction[at] < -1e-9 ? count / Math.abs(direction[at]) : Infinity)));
    return { direction, start: -room(-1), length: room(-1) + room(1) };
  });
  const [longest] = stretches.filter(({ length }) => length > 0.5).sort((first, second) => second.length - first.length);
  return Array.from({ length: longest ? SPLITS_SHOWN : 0 }, (_, step) => {
    const along = longest.start + (longest.length * step) / (SPLITS_SHOWN - 1);
    return best.map((count, at) => Math.max(count + along * longest.direction[at], 0));
  });
}
