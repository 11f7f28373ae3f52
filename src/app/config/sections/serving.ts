import { number, optional, path, text } from "../fields.js";

export const serving = {
  python: text({
    doc: "Stands for `{python}` in a [start command](policies.md#starting-a-server): the policy's own interpreter.",
    default: "python3",
    isPath: (value) => value.includes("/"),
  }),
  checkpoint: optional(path({ doc: "Stands for `{checkpoint}` in it." })),
  folder: optional(path({ doc: "Where it runs. Without this, where Pawl does." })),
  startSeconds: number({ doc: "The longest wait for that server to listen.", default: 900, min: 0.1, max: 86_400 }),
};
