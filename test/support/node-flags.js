/**
 * A test's process is short-lived, and V8 would spend a third of its time optimising and marking in the background.
 * With these it does less of both. They are V8 11's, and another Node would refuse some.
 */
export const NODE_FLAGS = process.versions.v8.startsWith("11.")
  ? [
      "--heap-growing-percent=300",
      "--initial-old-space-size=256",
      "--interrupt-budget=200000",
      "--max-inlined-bytecode-size-cumulative=200",
      "--no-wasm-loop-peeling",
      "--no-wasm-loop-unrolling",
      "--wasm-tiering-budget=20000000",
    ]
  : [];
