// Just enough C++ to find the code in a clang-formatted file: tokens, bracket pairs, bodies and initialisers.
const TOKEN =
  /\/\/.*|#.*|"(?:[^"\\]|\\.)*"|\d[\d.]*(?:e-?\d+)?U?|\w+(?:::\w+)*|->|\+\+|--|<<|&&|\|\||[-+*/|&<>=!]=|\S/g;

/** An opening bracket has the index of its closing one as `pair`, and the other way round. */
export function tokensOf(source) {
  const tokens = [...source.matchAll(TOKEN)]
    .filter(([text]) => !/^(?:\/\/|#)/.test(text))
    .map(({ 0: text, index: from }) => {
      const to = from + text.length;
      // The formatter sets a binary operator between spaces, and a template's bracket or a pointer's star not.
      return { text, from, to, spaced: /\s/.test(source[from - 1]) && /\s/.test(source[to]) };
    });
  const open = [];
  for (const [at, token] of tokens.entries()) {
    if ("([{".includes(token.text)) open.push(at);
    if (!")]}".includes(token.text)) continue;
    token.pair = open.pop();
    tokens[token.pair].pair = at;
  }
  return tokens;
}

/** From `at` in steps of 1 or -1 and over whole brackets, the last token before one of `ends` or a lone bracket. */
export function extent(tokens, at, step, ends) {
  let last = at - step;
  for (let next = tokens[at]; !ends.includes(next.text); next = tokens[last + step]) {
    if (next.pair !== undefined && step * (next.pair - last - step) < 0) break;
    last = next.pair ?? last + step;
  }
  return last;
}

/** The first and last token of each item in the brackets that open at `open`. */
export function itemsOf(tokens, open) {
  const items = [];
  for (let first = open + 1; first < tokens[open].pair; first = items.at(-1).last + 2) {
    items.push({ first, last: extent(tokens, first, 1, [","]) });
  }
  return items;
}

/** A bare list has no type, so only what is in it can be chosen at run time. */
const valuesIn = (tokens, open) =>
  itemsOf(tokens, open).flatMap((item) => (tokens[item.first].text === "{" ? valuesIn(tokens, item.first) : item));

function functionAt(tokens, open) {
  const name = tokens[open - 1].text.split("::").at(-1);
  const sites = [];
  let at = tokens[open].pair + 1;
  for (; !["{", ";"].includes(tokens[at].text); at = (tokens[at].pair ?? at) + 1) {
    if (tokens[at].text === "(") sites.push(...valuesIn(tokens, at));
  }
  if (tokens[at].text === "{") sites.push({ first: at, last: tokens[at].pair, isBody: true });
  return { name, sites, end: tokens[at].pair ?? at };
}

function constantAt(tokens, at) {
  const end = extent(tokens, at, 1, [";"]);
  const sites = tokens[at].text === "{" ? valuesIn(tokens, at) : [{ first: at + 1, last: end }];
  return { name: tokens[at - 1].text, sites, end };
}

/**
 * The stretches of tokens that can be swapped at run time: each function's body, each argument of a constructor's
 * initialisers, and each constant's value. Constants of `std::size_t` are the extents of arrays, and cannot.
 */
export function sitesOf(tokens) {
  const found = [];
  for (let at = 0, start = 0; at < tokens.length; at++) {
    const words = tokens.slice(start, at).map(({ text }) => text);
    const { text } = tokens[at];
    const isConstant = ["=", "{"].includes(text) && words.includes("constexpr") && !words.includes("std::size_t");
    const declared = text === "(" ? functionAt(tokens, at) : isConstant ? constantAt(tokens, at) : undefined;
    if (declared) {
      const keyword = words.includes("constexpr") ? start + words.indexOf("constexpr") : undefined;
      found.push(...declared.sites.map((site) => ({ ...site, name: declared.name, keyword })));
      at = declared.end;
    }
    if (declared || ";{}".includes(text)) start = at + 1;
  }
  return found;
}
