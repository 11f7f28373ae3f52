/** Gives the function from a share to the value that this share lies below. */
export function quantilesOf(values) {
  const sorted = Float64Array.from(values).sort();
  return (share) => sorted[Math.floor(share * (sorted.length - 1))] ?? Number.NaN;
}

export const median = (values) => quantilesOf(values)(0.5);

/** A line of the table whose target is the highest ratio to a peer. */
export function against(peer, target, figure, unit, pawl, theirs) {
  const ratio = pawl / theirs;
  return { figure, unit, pawl, peer, theirs, ratio, target, met: ratio <= target };
}

/** Three significant figures, with no exponent. */
export const short = (value) => String(Number(value.toPrecision(3)));

/** Objects with the same keys, as a Markdown table. */
export function markdown(rows) {
  const heads = Object.keys(rows[0]);
  const text = (cell) => (typeof cell === "number" && !Number.isInteger(cell) ? short(cell) : String(cell ?? ""));
  const lines = [heads, ...rows.map((row) => heads.map((head) => text(row[head])))];
  const widths = heads.map((_, column) => Math.max(...lines.map((cells) => cells[column].length)));
  lines.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  return lines.map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`).join("\n");
}
