import { createHash } from "node:crypto";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { messageOf, Refusal } from "../../core/errors.js";
import { counted } from "../../core/words.js";
import type { Cargo } from "../format.js";
import type { Digest } from "./digest.js";
import { type Content, html, type Markup } from "./html.js";
import { OUTCOMES, seconds, type Tone } from "./lines.js";
import { ends } from "./selection.js";
import { STYLE } from "./style.js";

const MAX_GAPS_NAMED = 6;

const DROPPED: Record<Cargo, readonly [one: string, many: string]> = {
  previews: ["preview or policy picture", "previews and policy pictures"],
  spares: ["spare frame", "spare frames"],
  evidence: ["frame that a witness used", "frames that a witness used"],
  entries: ["entry of joints or decisions", "entries of joints or decisions"],
};

export const stemOf = (file: string): string => basename(file, ".mcap").slice(0, 40);

/** How a recording's last task ended. */
export function endingOf(digest: Digest): { text: string; tone: Tone; why: string } {
  const { task, result } = digest;
  if (result === undefined) {
    const why = task ? "The recording ends before the task does." : "The recording holds no task.";
    return { text: "No result", tone: "quiet", why };
  }
  return { ...OUTCOMES[result.outcome], why: result.cause?.message ?? "Every subgoal was earned." };
}

/** What the recording itself lacks, in sentences. */
export function lacksOf(digest: Digest): string[] {
  const gaps = digest.all("gap");
  const lacks = ends(gaps, MAX_GAPS_NAMED).map(({ at, until, message }) => {
    return `${until === undefined ? `At ${seconds(at)}` : `From ${seconds(at)} to ${seconds(until)}`}, ${message}.`;
  });
  if (gaps.length > MAX_GAPS_NAMED) lacks.push(`There are ${gaps.length} gaps in all.`);
  const dropped = digest.dropped.map(([cargo, count]) => counted(count, ...DROPPED[cargo]));
  if (dropped.length > 0) lacks.push(`A slow or full disk made the recorder drop ${dropped.join(", ")}.`);
  return lacks;
}

/** So that nobody takes a simulated run, or a script's, for a real one. */
export function provenanceOf({ source, settings }: Digest): Markup {
  const simulated = settings.get("cell.kind") === '"embedded"';
  const scene = ["scene", "seed", "disturb"].map((key) => `${key} ${settings.get(`embedded.${key}`) ?? "unknown"}`);
  const cell = simulated
    ? `the embedded simulator: ${scene.join(", ").replaceAll('"', "")}`
    : "a robot behind ROS 2 or a program's own driver";
  const { policy } = source.header;
  return html`<dl class="provenance">
    <div><dt>Policy</dt><dd class="${policy.includes("stand-in") && "stand-in warn"}">${policy}</dd></div>
    <div><dt>Cell</dt><dd>${cell}</dd></div></dl>`;
}

export function notice(tone: Tone, title: string, sentences: readonly string[]): Content {
  const lines = sentences.map((sentence) => html`<p>${sentence}</p>`);
  return lines.length > 0 && html`<aside class="notice ${tone}"><b>${title}</b>${lines}</aside>`;
}

export function section(id: string, title: string, lead: Content, body: Content): Markup {
  return html`<section id="${id}"><header><h2>${title}</h2><p class="faint">${lead}</p></header>${body}</section>`;
}

/** A page that can run nothing and fetch nothing. */
export function page(title: string, body: Content): Markup {
  const css = STYLE.toString().slice("<style>".length, -"</style>".length);
  const hash = createHash("sha256").update(css).digest("base64");
  return html`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'sha256-${hash}'; base-uri 'none'; form-action 'none'">
    <meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
    <title>${title}</title>${STYLE}</head><body><main>${body}</main></body></html>`;
}

/** Writes a new file, with a number after the name if that is taken, and gives its path. Throws a `Refusal`. */
export async function savePage(folder: string, name: string, markup: Markup): Promise<string> {
  const refuse = (error: unknown): never => {
    const nextStep = "Name another folder with --out.";
    throw new Refusal("badOutFolder", `Cannot write under ${folder}: ${messageOf(error)}. ${nextStep}`);
  };
  await mkdir(folder, { recursive: true }).catch(refuse);
  for (let count = 1; ; count++) {
    const file = join(folder, `${name}${count > 1 ? `.${count}` : ""}.html`);
    try {
      await writeFile(file, markup.toString(), { flag: "wx" });
      return file;
    } catch (error) {
      const { code, syscall } = error as NodeJS.ErrnoException;
      if (syscall === "write") await rm(file, { force: true });
      if (code !== "EEXIST") refuse(error);
    }
  }
}
