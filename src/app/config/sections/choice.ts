export const choiceSection = {};
