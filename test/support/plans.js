/** A planner model's reply. Each step is written "skill object/target". */
export const plan = (...steps) => ({
  reason: "",
  answer: "plan",
  steps: steps.map((step) => {
    const [skill, ...rest] = step.split(" ");
    const [object, target = ""] = rest.join(" ").split("/");
    return { skill, object, target };
  }),
});

export const declined = (answer, reason = "") => ({ reason, answer, steps: [] });
