// Runs the chosen parts of the benchmark and writes the results. Start it through `run`.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';

import { EXECUTABLE } from '../e2e/support/inbox.js';
import { batches } from './parts/batches.js';
import { expressions } from './parts/expressions.js';
import { forwarding } from './parts/forwarding.js';
import { grid } from './parts/grid.js';
import { HEAVY_OPERATIONS, heavy } from './parts/heavy.js';
import { intake, slowDisk, tls } from './parts/intake.js';
import { jetstream } from './parts/jetstream.js';
import { retention } from './parts/retention.js';
import { script } from './parts/script.js';
import { huge, pages } from './parts/stored.js';
import { wholePath } from './parts/whole_path.js';
import { chart, markdown, table } from './support/report.js';

// Each resolves to a list of measures.
const PARTS = {
  'whole-path': wholePath,
  intake,
  'slow-disk': slowDisk,
  tls,
  pages,
  huge,
  retention,
  forwarding,
  jetstream,
  expressions,
  script,
  grid,
  batches,
  heavy,
};
const COUNTS = {
  rounds: 5,
  seconds: 4,
  events: 1e6,
  'huge-events': 1e7,
  rows: 1e5,
  'grid-rows': 2e5,
  usual: 1e4,
};
const TEXTS = {
  sizes: '1024,8192',
  operations: HEAVY_OPERATIONS.join(),
  out: 'build/bench',
  tools: '',
};

function positive(name, text) {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new Error(`--${name} takes whole numbers above zero, not "${text}".`);
}

function readOptions() {
  const known = Object.entries({ ...COUNTS, ...TEXTS });
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: Object.fromEntries(known.map(([k, v]) => [k, { type: 'string', default: `${v}` }])),
  });
  const stray = positionals.find((name) => !Object.hasOwn(PARTS, name));
  if (stray) throw new Error(`There is no part "${stray}".`);
  const operations = values.operations.split(',');
  const unknown = operations.find((name) => !HEAVY_OPERATIONS.includes(name));
  if (unknown !== undefined) throw new Error(`There is no operation "${unknown}".`);
  const counts = Object.keys(COUNTS).map((name) => [name, positive(name, values[name])]);
  return {
    ...Object.fromEntries(counts),
    sizes: values.sizes.split(',').map((size) => positive('sizes', size)),
    operations,
    out: path.resolve(values.out),
    tools: path.resolve(values.tools),
    parts: positionals.length ? positionals : Object.keys(PARTS),
  };
}

function describeMachine(folder) {
  const output = (...command) => execFileSync(command[0], command.slice(1)).toString().trim();
  return {
    version: output(EXECUTABLE, '--version'),
    processor: os.cpus()[0].model,
    cores: os.availableParallelism(),
    memoryGiB: Math.round(os.totalmem() / 2 ** 30),
    fileSystem: output('findmnt', '--noheadings', '--output=FSTYPE', '--target', folder),
    node: process.version,
  };
}

let options;
try {
  options = readOptions();
} catch (error) {
  console.error(`${error.message} See --help.`);
  process.exit(2);
}

// The system's own temporary folder may be in memory, where a sync costs nothing.
fs.mkdirSync(options.out, { recursive: true });
const scratch = (process.env.TMPDIR = fs.mkdtempSync(path.join(options.out, 'scratch-')));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));

const file = (name) => path.join(options.out, name);
const earlier = fs.existsSync(file('results.json'));
const results = earlier ? JSON.parse(fs.readFileSync(file('results.json'))) : { parts: {} };
results.machine = describeMachine(options.out);

for (const name of options.parts) {
  console.log(`\n== ${name}`);
  const { rounds, seconds } = options;
  const part = (results.parts[name] = { at: new Date().toISOString(), rounds, seconds });
  try {
    part.measures = await PARTS[name](options);
    console.log(`\n${table(part.measures)}`);
  } catch (error) {
    console.error(error);
    part.error = error.message;
    process.exitCode = 1;
  }
  fs.writeFileSync(file('results.json'), `${JSON.stringify(results, null, 2)}\n`);
  fs.writeFileSync(file('results.md'), markdown(results));
  fs.writeFileSync(file('chart.svg'), chart(results));
}
console.log(`\nThe results are in ${options.out}.`);
