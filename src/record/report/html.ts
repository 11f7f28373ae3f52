import { printable } from "../../core/words.js";

export type Content = Markup | string | number | undefined | false | readonly Content[];

const checked = new WeakSet<TemplateStringsArray>();

/** Escaping protects a value between tags or within double quotes, and nowhere else. */
function checkSlots(parts: TemplateStringsArray): void {
  let before = "";
  for (const part of parts.slice(0, -1)) {
    before += part;
    if (/<[^>"]*(?:"[^"]*"[^>"]*)*$/.test(before)) throw new SyntaxError(`A value stands unquoted after ${before}`);
  }
  checked.add(parts);
}

function render(content: Content): string {
  if (content instanceof Markup) return content.toString();
  if (Array.isArray(content)) return content.map(render).join("");
  if (content === undefined || content === false) return "";
  return printable(String(content)).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/** Only a template in the source makes one, so there is no way to pass text off as markup. */
export class Markup {
  readonly #source: string;

  static html(parts: TemplateStringsArray, ...values: readonly Content[]): Markup {
    if (!checked.has(parts)) checkSlots(parts);
    return new Markup(parts.map((part, i) => part.replace(/\n\s+/g, "\n") + render(values[i])).join(""));
  }

  private constructor(source: string) {
    this.#source = source;
  }

  toString(): string {
    return this.#source;
  }
}

export const { html } = Markup;
