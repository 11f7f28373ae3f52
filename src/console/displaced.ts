// A console that found the default port taken says so. Without that, an order for one arm would quietly reach another.
import { claimedNames, claimName, type Release } from "../core/claimed-names.js";

const PREFIX = "console-at-";

export const announceDisplaced = (url: string): Promise<Release | undefined> => claimName(PREFIX + url);

export const displacedConsoles = (): string[] => claimedNames(PREFIX);
