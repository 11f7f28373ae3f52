// For together.js: what a test file imports from "tap" is its own subtest, so its teardown and folder stay its own.
const TOGETHER = new URL("together.js", import.meta.url);

export function resolve(specifier, context, next) {
  if (specifier !== "tap" || !context.parentURL.endsWith(".test.js")) return next(specifier, context);
  // The comment makes it a module of that file's alone.
  const source = `import { current } from "${TOGETHER}"; export default current; // ${context.parentURL}`;
  return { url: `data:text/javascript,${encodeURIComponent(source)}`, shortCircuit: true };
}
