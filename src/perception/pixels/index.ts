export { appearanceOfColour, colourWordIn } from "./colours.js";
export { appearanceOfPicture } from "./picture.js";
export { WorkerPixels } from "./worker-pixels.js";
