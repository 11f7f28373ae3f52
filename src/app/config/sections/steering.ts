export const steeringSection = {};
