export type Tone = "good" | "warn" | "bad" | "busy" | "quiet";

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  const element = document.getElementById(id);
  if (element === null) throw new Error(`The page has no #${id}.`);
  return element as T;
}

/** Strings become text nodes, never markup. */
export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Readonly<Record<string, string>>,
  ...children: readonly (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Leaves the same text alone, so that a screen reader does not say it again. */
export function write(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export const chip = (text: string, tone: Tone): HTMLElement => make("span", { class: "chip", "data-tone": tone }, text);

/** `wristTracks` and `needs_person` as plain words. */
export const words = (code: string): string => code.replace(/_|(?=[A-Z])/g, " ").toLowerCase();

export function span(seconds: number): string {
  const whole = Math.max(0, Math.floor(seconds));
  if (whole < 100) return `${whole} s`;
  return whole < 6000 ? `${Math.floor(whole / 60)} min` : `${Math.floor(whole / 3600)} h`;
}

let toastTimer: number | undefined;

/** A reply, wherever the page is scrolled to. Bad news stays long enough to be read. */
export function toast(text: string, tone: Tone): void {
  const element = byId("toast");
  element.textContent = text;
  element.dataset.tone = tone;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.replaceChildren(), tone === "bad" ? 15_000 : 2000 + 30 * text.length);
}
