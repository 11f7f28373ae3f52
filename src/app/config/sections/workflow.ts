export const workflowSection = {};
