import {
  calledBy,
  END,
  exitsOf,
  type Findings,
  type Graph,
  type Node,
  pastRings,
  reach,
  routesOnExit,
  type Scope,
  START,
  scopesOf,
  successors,
} from "./graph.js";

/** What would stop a run, or flatter it, and can be seen beforehand. `moves` is asked about tools and scripts. */
export function checkHazards(graph: Graph, moves: (node: Node) => boolean, findings: Findings): void {
  const commandsArm = (node: Node): boolean =>
    moves(node) || [...(calledBy(graph, node)?.nodes.values() ?? [])].some(moves);
  for (const scope of scopesOf(graph)) {
    checkLoops(graph, scope, findings);
    checkBranches(scope, [...scope.nodes.values()].filter(commandsArm), findings);
  }
  checkErrorExits(graph, findings);
}

function checkLoops(graph: Graph, scope: Scope, findings: Findings): void {
  /** Less the edges for exits that a subgraph does not have. */
  const next = (name: string): readonly string[] => {
    const called = calledBy(graph, scope.nodes.get(name));
    const condition = scope.conditions.get(name);
    if (!called || !routesOnExit(condition) || exitsOf(called).some((exit) => !condition.mapping.has(exit)))
      return successors(scope, name);
    return [...(scope.edges.get(name) ?? []), ...exitsOf(called).flatMap((exit) => condition.mapping.get(exit) ?? [])];
  };
  // A name that is no node has been reported already, and may have been meant as the way out.
  const isWayOut = (name: string): boolean => name === END || (scope.nodes.get(name)?.type ?? "end") === "end";
  const plain = (from: string): readonly string[] => scope.edges.get(from) ?? [];
  // A search from every node would take time by the square of the graph's size, so only suspects are searched from.
  const names = [...scope.nodes.keys()];
  const within = (name: string): string[] => plain(name).filter((to) => scope.nodes.has(to));
  const plainSuspects = pastRings(names, within);
  const before = new Map<string, string[]>();
  for (const from of names) for (const to of next(from)) before.set(to, [...(before.get(to) ?? []), from]);
  const canLeave = reach([...before.keys()].filter(isWayOut), (name) => before.get(name) ?? []);
  const reported = new Set<string>();
  for (const { name, where } of scope.nodes.values()) {
    if (reported.has(name)) continue;
    const ahead = reach(canLeave.has(name) ? [] : next(name), next);
    if (ahead.has(name) && ![...ahead].some(isWayOut)) {
      const round = [...new Set([name, ...ahead])].slice(0, 8).join(", ");
      const goal = scope === graph.top ? "an end node" : END;
      findings.problem(where, `is in a loop that never ends (${round}). Add a conditional edge to ${goal}.`);
      for (const other of ahead) reported.add(other);
      continue;
    }
    if (!plainSuspects.has(name)) continue;
    const plainlyAhead = reach(plain(name), plain);
    if (!plainlyAhead.has(name)) continue;
    findings.note(where, "is in a ring of plain edges, which runs once. Only a conditional edge makes a loop.");
    for (const other of plainlyAhead) if (reach([other], plain).has(name)) reported.add(other);
  }
}

/** Branches start together at a fork. Each has to itself what the other cannot reach before the fork comes again. */
function checkBranches(scope: Scope, movers: readonly Node[], findings: Findings): void {
  if (movers.length < 2) return;
  const reported = new Set<Node>();
  for (const [fork, targets] of scope.edges) {
    // One branch at most leaves by the conditional edge.
    const starts = [...targets.map((target) => [target]), [...(scope.conditions.get(fork)?.mapping.values() ?? [])]];
    if (starts.filter((start) => start.length > 0).length < 2) continue;
    const branches = starts
      .map((start) => reach(start, (name) => (name === fork ? [] : successors(scope, name))))
      .map((names) => movers.filter(({ name }) => name !== fork && names.has(name)))
      .filter((branch) => branch.length > 0)
      .map((branch) => new Set(branch));
    const only = (these: Set<Node>, those: Set<Node>) => [...these].find((node) => !those.has(node));
    for (const branch of branches)
      for (const earlier of branches) {
        if (earlier === branch) break;
        const [first, second] = [only(earlier, branch), only(branch, earlier)];
        if (!first || !second) continue;
        const from = fork === START ? START : `"${fork}"`;
        const message = `commands the arm, and so does "${first.name}" on another branch from ${from}.`;
        if (!reported.has(second)) findings.problem(second.where, `${message} Put one after the other.`);
        reported.add(second);
        break;
      }
  }
}

function checkErrorExits(graph: Graph, findings: Findings): void {
  for (const node of graph.top.nodes.values()) {
    const onError = calledBy(graph, node)?.onError;
    if (onError === undefined) continue;
    const condition = graph.top.conditions.get(node.name);
    const targets = [condition?.mapping.get(onError) ?? "", ...(graph.top.edges.get(node.name) ?? [])];
    const end = targets.map((name) => graph.top.nodes.get(name)).find((to) => to?.type === "end");
    if (end?.detail === "success")
      findings.note(
        node.where,
        `takes any error ("${onError}") to the success "${end.name}". Give errors their own exit.`,
      );
    else if (!condition) findings.note(node.where, `goes on after an error, since nothing routes on "${onError}".`);
  }
}
