import { byId, write } from "./dom.js";

const KEY = "pawl-token";

/** It is kept until the tab is closed. */
export const token = (): string | null => sessionStorage.getItem(KEY);

export const authorization = (): HeadersInit => (token() === null ? {} : { Authorization: `Bearer ${token()}` });

export function askForToken(needed: boolean): void {
  byId("sign-in").hidden = !needed;
  write(byId("token-error"), needed && token() !== null ? "That is not this console's token." : "");
}

export function onSignIn(connect: () => void): void {
  byId("sign-in").addEventListener("submit", (event) => {
    event.preventDefault();
    const field = byId<HTMLInputElement>("token");
    // Other characters are in no token, and cannot go into a header.
    sessionStorage.setItem(KEY, field.value.trim().replace(/[^!-~]/g, "?"));
    field.value = "";
    connect();
  });
}
