import { html } from "./html.js";

/** A tone's class sets `--tone` and `--wash`, which whatever is inside it takes up. */
export const STYLE = html`<style>
  :root { --ink: #17202c; --faint: #5b6777; --line: #dde2ea; --page: #f4f6f9; --a: #1f62d0; --b: #d0610a;
    --mono: ui-monospace, "SF Mono", Menlo, Consolas, monospace; color-scheme: light; }
  .good { --tone: #14743f; --wash: #e3f5ea; }
  .bad { --tone: #bd2620; --wash: #fdeae8; }
  .warn { --tone: #8f5c00; --wash: #fdf2d7; }
  .recovery { --tone: #7139c4; --wash: #f1eafc; }
  .person { --tone: #0a6f7c; --wash: #dff4f6; }
  .step { --tone: #1c55b3; --wash: #e5eefc; }
  .quiet { --tone: #5b6777; --wash: #edf0f4; }
  .a { --tone: var(--a); }
  .b { --tone: var(--b); }

  * { box-sizing: border-box; min-width: 0; margin: 0; padding: 0; }
  body { background: var(--page); color: var(--ink); font: 14px/1.45 system-ui, sans-serif;
    font-variant-numeric: tabular-nums; overflow-wrap: anywhere; print-color-adjust: exact; }
  main { max-width: 1200px; margin: auto; padding: 28px 24px 64px; }
  ol { list-style: none; }
  a { color: inherit; text-decoration-color: #aab4c2; text-underline-offset: 3px; }
  a:hover { text-decoration-color: currentColor; }
  code { font: 0.88em var(--mono); }
  time { color: var(--faint); white-space: nowrap; flex: none; }
  h1 { margin: 6px 0 8px; font-size: 28px; line-height: 1.2; letter-spacing: -0.015em; }
  h2 { font-size: 18px; letter-spacing: -0.01em; }
  h3 { font-size: 15px; }
  .faint, small, dt { color: var(--faint); }
  .panel { background: #fff; border: 1px solid var(--line); border-radius: 10px; }
  section { margin-top: 32px; }
  section > header, article > header, .eyebrow, .provenance { display: flex; flex-wrap: wrap; align-items: baseline; gap: 2px 16px; }
  section > header { justify-content: space-between; margin-bottom: 10px; break-after: avoid; }
  :target { scroll-margin-top: 20vh; }
  li:target, .card:target, .pair > :target { outline: 2px solid var(--a); outline-offset: -1px; border-radius: 6px; }

  .top { margin-bottom: 18px; }
  .eyebrow { color: var(--faint); font-size: 13px; }
  .eyebrow b { color: var(--ink); letter-spacing: 0.08em; text-transform: uppercase; }
  .provenance div { display: flex; gap: 6px; }
  .provenance dt { flex: none; }
  .stand-in { padding: 0 6px; border-radius: 5px; background: var(--wash); color: var(--tone); }
  .tag { display: inline-block; padding: 1px 8px; border-radius: 10px; background: var(--wash); color: var(--tone);
    font-size: 12px; font-weight: 600; text-align: center; white-space: nowrap; }
  .notice { margin: 14px 0; padding: 10px 16px; border-left: 4px solid var(--tone); border-radius: 6px; background: var(--wash); }
  .notice b { color: var(--tone); }

  .glance { overflow: hidden; }
  .ending { display: flex; align-items: baseline; gap: 4px 18px; padding: 14px 20px; background: var(--wash); }
  .ending strong { flex: none; color: var(--tone); font-size: 22px; }
  .ending p { flex: 1; font-size: 15px; }
  .story { display: flex; gap: 28px; padding: 16px 20px; }
  .story > :first-child { flex: 1; }
  .story h2 { margin-bottom: 4px; color: var(--faint); font-size: 12px; letter-spacing: 0.07em; text-transform: uppercase; }
  .story .moments li { padding-inline: 0; }
  .key { flex: 0 0 38%; }
  .key figure:only-child { grid-column: 1 / -1; max-width: 320px; }
  .key p { margin-top: 4px; font-size: 13px; }
  .plan { margin-bottom: 16px; }
  .plan li { display: grid; grid-template-columns: 100px 1fr; align-items: baseline; gap: 12px; padding: 3px 0; }

  .moments li, .pair > div { display: grid; grid-template-columns: 72px 78px 1fr; align-items: baseline; gap: 10px;
    padding: 5px 14px; break-inside: avoid; }
  .moments li + li, .pair + .pair { border-top: 1px solid #edf0f4; }
  .moments time, .pair time { text-align: right; }
  .moments .subgoal, .moments .task { background: #f7f9fd; }
  .moments.panel, .pairs { overflow: hidden; }
  .moments .skip, .pair.skip { display: block; padding: 5px; color: var(--faint); text-align: center; }
  .words b { font-weight: 600; }
  .words.quiet b { color: var(--faint); font-weight: 400; }
  .words span { margin-left: 6px; color: #414c5b; }
  .story .words span, .pair .words span { display: block; margin: 0; }

  .chart { padding: 12px 24px 4px 16px; break-inside: avoid; }
  .row { display: grid; grid-template-columns: 186px 1fr; }
  .row > svg { width: 100%; height: 28px; overflow: visible; font-size: 12px; }
  .row.plot { margin-top: 12px; }
  .row.plot > svg { height: 64px; }
  .row.plot + .lane { margin-top: 4px; }
  .legend { align-self: center; padding-right: 34px; font-size: 13px; }
  .legend small { display: block; font-size: 12px; }
  .mark svg, .plot > svg > svg[viewBox] { overflow: visible; }
  .mark { fill: var(--tone); stroke: #fff; }
  .mark text { fill: #fff; stroke: none; font-size: 11px; font-weight: 700; text-anchor: middle; }
  .band { fill: #dbe7fb; stroke: #fff; stroke-width: 2; }
  .band + text { fill: #17468f; }
  .ground { fill: #f7f9fb; }
  .grid { stroke: #e4e8ee; }
  .rule { stroke: var(--tone); stroke-dasharray: 3 3; opacity: 0.7; }
  .flag { stroke: var(--ink); stroke-dasharray: 5 3; }
  .hole { fill: #bd2620; opacity: 0.14; }
  .tick { fill: var(--faint); font-size: 11px; }
  .end { text-anchor: end; }
  .middle { text-anchor: middle; }
  path { stroke-linecap: round; stroke-linejoin: round; vector-effect: non-scaling-stroke; }
  .curve { fill: none; stroke: var(--tone); stroke-width: 1.5; }
  .curve.a:has(+ .b) { stroke-width: 3; opacity: 0.6; }
  .curve.dots { stroke-width: 4; }
  .curve.a.dots:has(+ .b) { stroke-width: 6; }

  .card { margin-bottom: 14px; padding: 12px 16px; border-left: 4px solid var(--tone); break-inside: avoid; }
  .card h3 { color: var(--tone); }
  .figures { display: grid; grid-template-columns: repeat(2, 1fr); gap: 8px; }
  .card .figures { grid-template-columns: repeat(4, 1fr); margin: 10px 0 6px; }
  figure svg { display: block; width: 100%; max-height: 420px; border-radius: 6px; background: #e8ecf1; }
  figcaption { display: flex; justify-content: space-between; gap: 6px; padding: 2px; color: var(--faint); font-size: 12px; }
  .missing { display: grid; place-items: center; aspect-ratio: 4 / 3; padding: 12px; border: 1px dashed #aab4c2;
    border-radius: 6px; color: var(--faint); font-size: 12px; text-align: center; }
  .trail { stroke: #4ff0ff; stroke-width: 1; opacity: 0.7; }
  .halo { stroke: #10161f; stroke-width: 4; opacity: 0.6; }
  .point { stroke: #4ff0ff; stroke-width: 2.4; }
  .lost { stroke: #ffc21a; stroke-width: 2.4; }
  .dot { display: inline-block; width: 9px; height: 9px; margin-left: 10px; border: 1px solid #10161f; border-radius: 50%; }
  .kept { background: #4ff0ff; }
  .gone { background: #ffc21a; }
  table { width: 100%; border-collapse: collapse; }
  th, td { padding: 4px 12px 4px 0; border-top: 1px solid #edf0f4; text-align: left; vertical-align: baseline; }
  th { font-weight: 600; }
  .claims { margin-top: 6px; table-layout: fixed; }
  .claims th, .claims th + td { width: 112px; }

  .calls { display: grid; grid-template-columns: repeat(auto-fill, minmax(270px, 1fr)); gap: 12px; }
  .call { padding: 10px 12px; break-inside: avoid; }
  .call header { display: block; margin-bottom: 6px; font-size: 12px; }
  .call h3 { font-size: 13px; }
  .call dl { display: grid; grid-template-columns: 38px 1fr; gap: 3px 4px; margin-top: 4px; font-size: 11px; }
  summary { padding: 12px 16px; cursor: pointer; }
  .request dl { grid-template-columns: 54px 1fr; }
  .request dd, .prose { overflow-wrap: anywhere; }
  .prose { font: 11px/1.5 var(--mono); }
  .request summary { padding: 0; font: inherit; }
  .system { margin-bottom: 12px; }
  .system p { padding: 0 16px 8px; }
  .settings { columns: 320px; column-gap: 28px; padding: 0 16px 14px; font: 11px/1.5 var(--mono); }
  .settings div { display: flex; justify-content: space-between; gap: 12px; padding: 2px 0; border-top: 1px solid #edf0f4; break-inside: avoid; }
  .settings dt { flex: none; max-width: 80%; }
  .settings dd { text-align: right; }

  .side { display: inline-block; width: 20px; border-radius: 5px; background: var(--tone); color: #fff; font-size: 12px;
    font-weight: 700; line-height: 20px; text-align: center; text-transform: uppercase; }
  .sides { display: grid; grid-template-columns: 1fr 1fr; gap: 14px; }
  .sides .card .figures { grid-template-columns: repeat(2, 1fr); }
  .sides .card { margin: 6px 0 0; }
  .run { margin-top: 14px; padding: 12px 16px; }
  .run > p { margin: 4px 0; }
  .run .provenance { display: block; font-size: 13px; }
  .changes { padding: 6px 16px; }
  .changes table { table-layout: fixed; }
  .changes tr:first-child > * { border: 0; }
  .pair { display: grid; grid-template-columns: 1fr 1fr; break-inside: avoid; }
  .pair > div { align-content: start; }
  .pair > div + div { border-left: 1px solid var(--line); }
  .pair.heads > div { display: block; padding: 8px 14px; }
  .pair.apart { background: #fffaeb; }
  .pair.parting { box-shadow: inset 0 2px var(--ink); }
  .pair.passing b { color: var(--faint); font-weight: 400; }
  .pair.passing .tag { background: none; }

  .workflow { display: flex; flex-wrap: wrap; align-items: start; gap: 14px 32px; padding: 14px 20px; }
  .workflow svg { max-width: 100%; }
  .workflow text { fill: var(--ink); font: 12px var(--mono); text-anchor: middle; dominant-baseline: central; }
  .workflow :is(.detail, .when, .visits) { font-size: 10px; }
  .workflow :is(.when, .visits) { stroke: #fff; stroke-width: 5px; paint-order: stroke; }
  .workflow text:is(.detail, .when, .unvisited, .terminal) { fill: var(--faint); }
  .workflow .edge { fill: none; stroke: #aab4c2; }
  .workflow .edge.taken { stroke: var(--a); stroke-width: 2px; }
  .workflow text:is(.taken, .visits), #head-taken { fill: var(--a); }
  #head-edge { fill: #aab4c2; }
  .arrowheads { position: absolute; width: 0; height: 0; }
  .workflow .node { fill: #edf0f4; stroke: #aab4c2; }
  .workflow .node.finished { fill: #e5eefc; stroke: var(--a); }
  .workflow .node.failed { fill: #fdeae8; stroke: #bd2620; }
  .workflow .node:is(.started, .cancelled) { fill: #fdf2d7; stroke: #8f5c00; }
  .workflow .node.unvisited { fill: none; stroke-dasharray: 3; }

  .sheet { margin-bottom: 10px; overflow-x: auto; }
  .sheet :is(th, td) { padding: 5px 10px; vertical-align: middle; white-space: nowrap; overflow-wrap: normal; }
  .sheet th { border: 0; color: var(--faint); font-size: 12px; white-space: normal; }
  .sheet .why { width: 100%; white-space: normal; overflow-wrap: anywhere; }
  .sheet .drawn { width: 100%; min-width: 160px; padding-block: 0; }
  .strip { display: block; width: 100%; height: 30px; overflow: visible; }
  .whisker { stroke: var(--tone); stroke-width: 2; }
  .share { fill: var(--tone); }
  .scale { display: flex; justify-content: space-between; font-weight: 400; }

  @media (max-width: 860px) {
    main { padding: 20px 16px 40px; }
    h1 { font-size: 23px; }
    .story { gap: 20px; }
    .key { flex-basis: 26%; }
    .key .figures { grid-template-columns: 1fr; gap: 2px; }
    .row { grid-template-columns: 150px 1fr; }
    .pair > div { grid-template-columns: auto 1fr; justify-items: start; gap: 2px 8px; }
    .pair .words { grid-column: 1 / -1; }
  }
  @media (max-width: 560px) {
    .ending, .story { flex-direction: column; }
    .key .figures { grid-template-columns: 1fr 1fr; }
    .moments li { grid-template-columns: auto 1fr; justify-items: start; gap: 2px 8px; }
    .moments .words { grid-column: 1 / -1; }
    .claims th, .claims th + td { width: 96px; }
    .row { grid-template-columns: 104px 1fr; }
    .legend { font-size: 11px; }
    .sides { grid-template-columns: 1fr; }
    .card .figures { grid-template-columns: repeat(2, 1fr); }
  }
  @page { margin: 14mm; }
  @media print {
    body { background: none; font-size: 12px; }
    main { padding: 0; }
    a { text-decoration: none; }
    section { margin-top: 20px; }
    .row.plot > svg { height: 48px; }
    .calls { grid-template-columns: repeat(3, 1fr); }
    .settings { columns: 2; font-size: 9px; }
    details::details-content { content-visibility: visible; }
    summary { list-style: none; }
  }
</style>`;
