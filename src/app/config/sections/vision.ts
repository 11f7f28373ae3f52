export const visionSection = {};
