import type { Doubt, Pile, ShownBody, ShownLook } from "../../core/labelling.js";
import { showClaims } from "./claims.js";
import { byId, chip, make, write } from "./dom.js";

const DOUBTS: Readonly<Record<Doubt, string>> = {
  noLabel: "",
  headDoubts: "The head doubts this label.",
  disagreement: "The witnesses disagreed.",
  fewWitnesses: "Few witnesses spoke.",
};

const amount = (value: number | undefined, factor: number, unit: string, digits = 0): string | undefined =>
  value === undefined ? undefined : `${(value * factor).toFixed(digits)} ${unit}`;

const SIGNALS: Readonly<Record<string, (body: ShownBody) => string | undefined>> = {
  Opening: ({ openingMetres }) => amount(openingMetres, 1000, "mm"),
  Force: ({ forceNewtons }) => amount(forceNewtons, 1, "N", 1),
  "Tool's height": ({ toolMetres }) => amount(toolMetres[2], 1000, "mm"),
  "Tool's speed": ({ speedMetresPerS }) => amount(speedMetresPerS, 1000, "mm/s"),
};

export function showProgress({ looks, answered, doubtful, skipped }: Pile): void {
  const skips = skipped > 0 ? `, ${skipped} skipped` : "";
  write(byId("progress"), `${answered} of ${looks} answered, ${doubtful} in doubt${skips}`);
  Object.assign(byId("bar"), { max: looks, value: answered });
}

/** All of a look but its pictures. */
export function showFacts({ id, text, question, body, label, claims, chance, doubt }: ShownLook, set: string): void {
  write(byId("text"), text);
  write(byId("asking"), question);
  write(byId("source"), `Look ${id} of ${set}`);
  const rows = Object.entries(SIGNALS).map(([name, read]) => {
    const cells = [body.before, body.after].map((side) => make("td", {}, (side && read(side)) ?? "–"));
    return make("tr", {}, make("th", { scope: "row" }, name), ...cells);
  });
  byId("signals").replaceChildren(...rows);
  const said = label && [label.isSo ? chip("yes", "good") : chip("no", "bad"), ` by the ${label.source}`];
  byId("label").replaceChildren(...(said ?? ["It has no label."]));
  const score = chance === undefined ? "" : `The head's chance of a yes is ${Math.round(100 * chance)}%.`;
  write(byId("doubt"), `${doubt ? DOUBTS[doubt] : ""} ${score}`.trim());
  showClaims(claims);
}
