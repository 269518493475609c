// Rounds, medians and targets.
import fs from 'node:fs';

export function percentile(values, fraction) {
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(values.length * fraction) - 1)];
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

// One line of the results: a number, or the median of several. `atLeast` or `atMost` is its target,
// and `bar` its [group, label] in the chart.
export function measure(name, unit, samples, { atLeast, atMost, bar } = {}) {
  const value = median([samples].flat());
  const hasTarget = (atLeast ?? atMost) !== undefined;
  const met = hasTarget ? value >= (atLeast ?? value) && value <= (atMost ?? value) : undefined;
  return { name, unit, value, samples: [samples].flat(), atLeast, atMost, met, bar };
}

// Runs each contestant once a round, each round starting one further on, so that a machine that
// drifts favours nobody. A contestant resolves to an object of numbers; the result holds, under its
// name, the same object with a list for each number.
export async function inTurns(rounds, contestants) {
  const names = Object.keys(contestants);
  const results = Object.fromEntries(names.map((name) => [name, {}]));
  for (let round = 0; round < rounds; round++) {
    for (const place of names.keys()) {
      const name = names[(place + round) % names.length];
      const figures = Object.entries(await contestants[name]());
      for (const [key, value] of figures) (results[name][key] ??= []).push(value);
      const shown = figures.map(([key, value]) => `${key} ${Number(value.toFixed(1))}`);
      console.log(`round ${round + 1}/${rounds}, ${name}: ${shown.join(', ')}`);
    }
  }
  return results;
}

export const ratio = (samples, others) => median(samples) / median(others);

// How many milliseconds `work` takes.
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

// The bytes that a process has written to files. What it sends on sockets is not among them.
export const bytesWrittenBy = ({ pid }) =>
  Number(fs.readFileSync(`/proc/${pid}/io`, 'utf8').match(/^wchar: (\d+)/m)[1]);

// A process's resident memory in MB, now and at its peak.
export function memoryOf({ pid }) {
  const status = fs.readFileSync(`/proc/${pid}/status`, 'utf8');
  const field = (name) => (status.match(`${name}:\\s+(\\d+)`)[1] * 1024) / 1e6;
  return { now: field('VmRSS'), peak: field('VmHWM') };
}
