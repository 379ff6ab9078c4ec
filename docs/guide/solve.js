// EM and the network on one group of linked transcripts. A class is its number of reads and a weight for each transcript.
"use strict";

const EFFECTIVE_LENGTH = 1000;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const density = ({ weights }, counts) => sum(weights.map((weight, at) => weight * counts[at]));
const totalReads = (classes) => sum(classes.map(({ reads }) => reads));
const evenStart = (classes) => classes[0].weights.map((_, __, all) => totalReads(classes) / all.length);

// One pass over the classes. EM multiplies each count by its gradient.
function pass(classes, counts) {
  const gradients = counts.map(() => 0), curvatures = counts.map(() => 0);
  for (const each of classes) {
    const total = density(each, counts);
    each.weights.forEach((weight, at) => {
      gradients[at] += (each.reads * weight) / total;
      curvatures[at] += counts[at] * each.reads * (weight / total) ** 2;
    });
  }
  return { gradients, curvatures, counts: counts.map((count, at) => count * gradients[at]) };
}

// The likelihood is concave, so its gradients at these counts bound how far below the optimum they are.
const mostNatsLeft = (classes, counts, gradients) =>
  totalReads(classes) * Math.log(Math.max(...gradients)) + sum(counts) - totalReads(classes);

const natsBelow = (classes, best, counts) =>
  Math.max(sum(classes.map((each) => each.reads * Math.log(density(each, best) / density(each, counts)))), 0);

// The counts after 0, 1, 2, ... passes.
function emCourse(classes, passes) {
  const course = [evenStart(classes)];
  while (course.length <= passes) course.push(pass(classes, course.at(-1)).counts);
  return course;
}

// The same for the network, as in kernels/solve/network.h. Stopped after any pass, it answers with that pass's plain step.
function networkCourse(classes) {
  const { layers, memory: memorySize, ...weights } = PACKAGE.network;
  const dense = (inputs, matrix, biases) =>
    biases.map((bias, out) => bias + sum(inputs.map((input, at) => input * matrix[at][out])));
  const rectified = (values) => values.map((value) => Math.max(value, 0));

  const course = [evenStart(classes)], reads = totalReads(classes);
  let states = course[0].map((count) => ({ count, motion: 0, earlier: 0, memory: Array(memorySize).fill(0) }));
  for (let layer = 0; ; ++layer) {
    const { gradients, curvatures, counts } = pass(classes, states.map(({ count }) => count));
    course.push(counts);
    const bound = mostNatsLeft(classes, states.map(({ count }) => count), gradients);
    if (layer === layers || bound <= PACKAGE.tolerance * (reads + 100))
      return [...course, ...Array(layers - layer).fill(counts)];
    states = states.map((state, at) => ({ ...state, step: gradients[at] - 1, curvature: curvatures[at] }));
    const shared = groupFeatures(states);
    states = states.map((state) => {
      const { count, step, earlier, motion } = state;
      const first = rectified(dense([...ownFeatures(state), ...shared, ...state.memory], weights.input, weights.input_bias[layer]));
      const second = rectified(dense(first, weights.hidden, weights.hidden_bias));
      const [boost, momentum, braking, ...rest] = dense(second, weights.output, weights.output_bias);
      const factor = 1 + Math.exp(clamp(boost, -4, 12)) * (step + braking * (step - earlier)) + momentum * motion;
      const moved = Math.max(count * (factor > 0.2 ? Math.min(factor, 20) : 0.04 / (0.4 - factor)), 1e-8);
      const memory = rest.slice(0, memorySize).map((value) => clamp(value, -2, 2));
      return { count: moved, motion: Math.max(1 - count / moved, -10), earlier: step, memory };
    });
  }
}

const TINY = 1e-7;
const squash = (value) => (4 * value) / (3 + Math.abs(value));

function ownFeatures({ count, curvature, step, earlier, motion }) {
  const logs = [count, curvature, Math.abs(step), Math.abs(motion)].map((value) => Math.log(value + TINY) / 4 + 1);
  const scale = Math.abs(step) + Math.abs(earlier) + TINY;
  return [...logs, step / scale, earlier / scale, motion / (Math.abs(motion) + 10 * scale), squash(step / (curvature + TINY))];
}

function groupFeatures(states) {
  const product = (first, second) => sum(states.map((state) => state.count * first(state) * second(state)));
  const motion = (state) => state.motion, step = (state) => state.step, fall = (state) => state.earlier - state.step;
  const bend = Math.abs(product(motion, fall)) + TINY ** 2;
  return [
    Math.log((product(motion, motion) + TINY ** 2) / bend) / 4,
    Math.log((product(fall, fall) + TINY ** 2) / bend) / 4,
    squash(product(step, motion) / bend),
    squash(product(step, fall) / bend),
    Math.log(EFFECTIVE_LENGTH / 1000) / 2,
    Math.log(states.length) / 4,
  ];
}
