// Adds a witness that knows how wide a thing is, and vetoes a grasp of any other width.
import { Pawl, type Witness } from "pawl";

const width: Witness = {
  name: "width",
  grant: "vetoes",
  able: ({ effect }) => effect.kind === "held",
  testify({ body, thing }) {
    const { grip, openingMetres } = body();
    if (grip !== "holding" || openingMetres === undefined) return { stance: "cannotTell", reason: "nothing is felt" };
    const share = openingMetres / thing.sizeMetres;
    // A cube may be held across its diagonal.
    const stance = share > 0.8 && share < 1.5 ? "supports" : "refutes";
    return { stance, reason: `the fingers are ${Math.round(100 * share)}% of the ${thing.name}'s width apart` };
  },
};

const pawl = await Pawl.open({ witnesses: [width] });
try {
  const { outcome } = await pawl.run("pick up the red cube", {
    onProgress(progress) {
      if (progress.type !== "verdict") return;
      for (const { witness, stance, reason } of progress.claims) console.log(`${witness} ${stance}: ${reason}`);
    },
  });
  console.log(outcome);
} finally {
  await pawl.close();
}
