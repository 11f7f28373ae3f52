import { CST, type Document, isPair, isScalar, Lexer, Parser, parseDocument, visit } from "yaml";

const MAX_DEPTH = 64;
const MAX_ALIASES = 1000;

/** Its message never quotes the text, which may hold a secret. */
export class BadYaml extends Error {
  readonly line: number;
  readonly column: number;

  constructor(message: string, text: string, offset: number) {
    super(message);
    const before = text.slice(0, offset).split("\n");
    this.line = before.length;
    this.column = (before.at(-1)?.length ?? 0) + 1;
  }
}

/** The library would run out of stack on deep nesting, and searches all aliases for each one. */
function checkBounds(text: string): void {
  const parser = new Parser();
  let aliases = 0;
  let previous = "";
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (lexeme.startsWith("*") && previous !== CST.SCALAR) aliases += 1;
    previous = lexeme;
    if (aliases > MAX_ALIASES) throw new BadYaml(`it has over ${MAX_ALIASES} aliases`, text, parser.offset);
    if (parser.stack.length > MAX_DEPTH) throw new BadYaml(`it is nested over ${MAX_DEPTH} deep`, text, parser.offset);
  }
}

/** The library's own check compares each key with every other, which takes minutes on a large file. */
function checkKeys(document: Document, text: string): void {
  visit(document, {
    Map(_key, { items }) {
      const seen = new Set<unknown>();
      for (const { value, range } of items.map(({ key }) => key).filter(isScalar)) {
        if (seen.has(value)) throw new BadYaml("Map keys must be unique", text, range?.[0] ?? 0);
        seen.add(value);
      }
    },
  });
}

function tellBlanks(document: Document, onBlank: (path: string) => void): void {
  visit(document, {
    Pair(_key, pair, ancestors) {
      const { value } = pair;
      if (value === null || (isScalar(value) && value.value === null && value.source === ""))
        onBlank([...ancestors.filter(isPair), pair].map(({ key }) => String(key)).join("."));
    },
  });
}

/**
 * YAML or JSON from a user, in time that grows with its length. With `strict`, an unknown tag is an error too.
 * @param onBlank hears the path of each key that has nothing after it, which reads as a stated `null` does.
 */
export function readYaml(text: string, { strict = false, onBlank = (_path: string): void => {} } = {}): unknown {
  checkBounds(text);
  const document = parseDocument(text, { prettyErrors: false, merge: true, uniqueKeys: false, logLevel: "error" });
  const [error] = [...document.errors, ...(strict ? document.warnings : [])];
  if (error) throw new BadYaml(error.message, text, error.pos[0]);
  checkKeys(document, text);
  tellBlanks(document, onBlank);
  return document.toJS({ maxAliasCount: 100 });
}
