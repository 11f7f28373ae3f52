export const verifier = {};
