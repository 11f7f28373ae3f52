// What "the guard and the gate" means for coverage and for mutation, and the tests that both are measured with.
import { resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "../..");

const inReflex = (...names) => names.map((name) => `native/reflex/${name}`);

/** A suite links only the code under test, and stops at its first failing check. Its first file includes the headers. */
export const SUITES = [
  {
    test: "test/native/guard_test.cpp",
    words: [],
    files: inReflex("guard.cpp", "guard.hpp", "fence.cpp", "fence.hpp", "leash.hpp", "settings.hpp"),
  },
  // The words leave out most of its random walks.
  { test: "test/native/gate_test.cpp", words: ["1", "10"], files: inReflex("gate.cpp", "gate.hpp") },
];
