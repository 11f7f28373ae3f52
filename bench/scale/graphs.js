/** A row of `count` nodes, each of which reads the one before it, and an end. */
export function rowOf(count) {
  const names = Array.from({ length: count }, (_, i) => `n${i}`);
  const nodeAt = (i) => ({
    type: "tool",
    tool: "geometry.rotate_quat_z90",
    inputs: { quat: i === 0 ? { w: 1, x: 0, y: 0, z: 0 } : { $ref: `n${i - 1}.quat` } },
  });
  return {
    version: 3,
    nodes: {
      ...Object.fromEntries(names.map((name, i) => [name, nodeAt(i)])),
      done: { type: "end", status: "success" },
    },
    edges: ["START", ...names].map((from, i) => [from, names[i] ?? "done"]),
  };
}
