export const perceptionSection = {};
