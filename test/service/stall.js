// Loaded into a daemon. Each SIGUSR2 stops its reflex from turning, or lets it turn again; all else runs on.
import { NativeReflex } from "#pawl/robot/reflex/native-reflex.js";

let stalled = false;
process.on("SIGUSR2", () => {
  stalled = !stalled;
  process.stderr.write(stalled ? "stalled\n" : "turning\n");
});
for (const name of ["step", "tick"]) {
  const turn = NativeReflex.prototype[name];
  NativeReflex.prototype[name] = function () {
    return stalled ? this.command : turn.call(this);
  };
}
