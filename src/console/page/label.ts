// The page of `pawl label`.
import type { Choice, Chosen, Pile } from "../../core/labelling.js";
import { byId, write } from "./dom.js";
import { showFacts, showProgress } from "./label-facts.js";
import { fetchPile } from "./label-requests.js";
import { Views } from "./label-views.js";
import { askForToken, onSignIn } from "./token.js";

/** So that a double click does not answer a look that nobody has seen. */
const WAKE_MS = 250;
const SAID: Readonly<Record<Choice, string>> = {
  yes: "Saved yes",
  no: "Saved no",
  unclear: "Saved that the pictures do not show it",
  skip: "Skipped",
  undo: "Undone",
};
const CHOICES = Object.keys(SAID) as Choice[];

const views = new Views();
/** What can be undone, oldest first. */
const history: { readonly id: string; readonly text: string }[] = [];
/** The one on the screen. */
let pile: Pile | undefined;
let busy = true;

const targetOf = (choice: Choice) => (busy ? undefined : choice === "undo" ? history.at(-1) : pile?.next[0]);

/** A button that is `disabled` would lose the keyboard's focus. */
function setBusy(now: boolean): void {
  busy = now;
  for (const choice of CHOICES) byId(choice).setAttribute("aria-disabled", String(targetOf(choice) === undefined));
}

/** The words wait for the pictures, so that the two are always of one look. */
async function show(next: Pile): Promise<void> {
  // Another set may use the same names for its looks and pictures.
  if (pile && pile.set !== next.set) return location.reload();
  byId("views").replaceChildren(...(await views.of(next.next)));
  pile = next;
  const [look] = next.next;
  if (look) showFacts(look, next.set);
  showProgress(next);
  byId("look").hidden = look === undefined;
  byId("done").hidden = look !== undefined;
  scrollTo(0, 0);
}

/** The look stays on the screen unless Pawl has taken the choice. */
async function advance(chosen?: Chosen, taken?: () => void): Promise<void> {
  setBusy(true);
  const reply = await fetchPile(chosen);
  const failure = "code" in reply ? reply : undefined;
  const locked = failure?.code === "wrongToken";
  askForToken(locked);
  byId("choices").hidden = locked;
  write(byId("trouble"), failure?.message ?? "");
  if (locked) {
    byId("look").hidden = byId("done").hidden = true;
    return byId("token").focus();
  }
  if ("code" in reply) return setBusy(false);
  await show(reply);
  taken?.();
  setTimeout(setBusy, chosen ? WAKE_MS : 0, false);
}

function choose(choice: Choice): void {
  const target = targetOf(choice);
  if (target === undefined || pile === undefined) return;
  const { id, text } = target;
  void advance({ set: pile.set, id, choice }, () => {
    if (choice === "undo") history.pop();
    else history.push({ id, text });
    write(byId("last"), `${SAID[choice]}: ${text}`);
  });
}

for (const choice of CHOICES) byId(choice).addEventListener("click", () => choose(choice));
document.addEventListener("keydown", (event) => {
  if (event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey || event.altKey) return;
  // A key that is held down answers once, and so does Enter on a button.
  if (event.repeat) return event.key === "Enter" ? event.preventDefault() : undefined;
  const controls = [...document.querySelectorAll<HTMLElement>("[aria-keyshortcuts]")];
  controls.find((control) => control.getAttribute("aria-keyshortcuts") === event.key.toUpperCase())?.click();
});
onSignIn(() => void advance());
write(byId("progress"), "");
void advance();
