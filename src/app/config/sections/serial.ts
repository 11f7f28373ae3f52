export const serial = {};
