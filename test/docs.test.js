import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import t from "tap";

const ROOT = join(import.meta.dirname, "..");
const filesIn = (folder, ending) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => ending.test(name))
    .map((name) => join(folder, name));
const read = (file) => readFileSync(join(ROOT, file), "utf8");
const proseOf = (page) => read(page).replace(/^```[\s\S]*?^```/gm, "");
const linksIn = (page) => [...proseOf(page).matchAll(/\]\((?!\w+:)([^)\s]+)\)/g)].map(([, link]) => link);

/** As GitHub names them. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

function resolves(from, link) {
  const [path, anchor] = link.split("#");
  const target = path === "" ? from : join(dirname(from), path);
  return existsSync(join(ROOT, target)) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

const pages = filesIn("docs", /\.md$/);

t.test("every relative link and anchor resolves", async (t) => {
  const links = ["README.md", ...pages].flatMap((page) => linksIn(page).map((link) => [page, link]));
  t.ok(links.length > pages.length);
  t.same(
    links.filter(([page, link]) => !resolves(page, link)),
    [],
  );
});

t.test("the README links to every page", async (t) => {
  const linked = linksIn("README.md");
  t.same(
    pages.filter((page) => !linked.includes(page)),
    [],
  );
});

t.test("every page that a message or a comment names is there", async (t) => {
  const sources = ["src", "config", "scripts", "bench"].flatMap((folder) => filesIn(folder, /\.(ts|js|yaml|sh|py)$/));
  const named = sources.flatMap((file) =>
    (read(file).match(/docs\/[\w-]+\.md(#[\w-]+)?/g) ?? []).map((to) => [file, to]),
  );
  t.same(
    named.filter(([, link]) => !resolves("README.md", link)),
    [],
  );
});
