// The results as a Markdown table and as an SVG chart.

const digits = (value) =>
  value.toLocaleString(
    'en',
    Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );

function row({ name, unit, value, samples, atLeast, atMost, met }) {
  const amount = (number) => digits(number) + (unit === 'x' ? 'x' : ` ${unit}`);
  const range = `${digits(Math.min(...samples))} to ${digits(Math.max(...samples))}`;
  const bound = atLeast === undefined ? 'at most' : 'at least';
  const target = () => `${bound} ${amount(atLeast ?? atMost)}: ${met ? 'met' : '**missed**'}`;
  return [name, amount(value), samples.length > 1 ? range : '', met === undefined ? '' : target()];
}

export function table(measures) {
  const rows = [
    ['Measure', 'Result', 'Range', 'Target'],
    Array(4).fill('---'),
    ...measures.map(row),
  ];
  return rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function markdown({ machine, parts }) {
  const sections = Object.entries(parts).map(([name, { rounds, seconds, measures, error }]) => {
    const command = `\`tests/bench/run ${name} --rounds ${rounds} --seconds ${seconds}\``;
    return `## ${name}\n\n${command}\n\n${measures ? table(measures) : `Failed: ${error}`}\n`;
  });
  const { version, processor, cores, memoryGiB, fileSystem } = machine;
  const hardware =
    `${version} on ${cores} cores (${processor}) with ${memoryGiB} GiB and ${fileSystem}. ` +
    'The load comes from the same cores. Results are medians.';
  return [`# Benchmark\n\n${hardware}\n`, ...sections].join('\n');
}

const WIDTH = 720;
const LABELS = 150; // the width left of the bars
const LONGEST = 490;
const LINE = 24;

// A group of bars for each comparison, each group to its own scale.
export function chart({ parts }) {
  const bars = Object.values(parts).flatMap(({ measures = [] }) => measures.filter((m) => m.bar));
  const shapes = [];
  const text = (x, y, words, style = '') =>
    shapes.push(`<text x="${x}" y="${y}"${style}>${words}</text>`);
  let y = 8;
  for (const title of new Set(bars.map(({ bar }) => bar[0]))) {
    const group = bars.filter(({ bar }) => bar[0] === title).sort((a, b) => b.value - a.value);
    text(16, (y += LINE), title, ' font-weight="600"');
    for (const { bar, value } of group) {
      const width = Math.max(1, Math.round((value / group[0].value) * LONGEST));
      const fill = bar[1] === 'ukebako' ? '#1f6feb' : '#afb8c1';
      text(LABELS - 8, (y += LINE), bar[1], ' text-anchor="end"');
      shapes.push(
        `<rect x="${LABELS}" y="${y - 13}" width="${width}" height="17" fill="${fill}"/>`,
      );
      text(LABELS + width + 6, y, digits(value));
    }
    y += LINE / 2;
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y + 8}" role="img"`,
    ' font-family="system-ui, sans-serif" font-size="13" fill="#1f2328">',
    '<title>Requests a second, by server</title>',
    '<rect width="100%" height="100%" rx="6" fill="#fff"/>',
    ...shapes,
    '</svg>\n',
  ].join('\n');
}
