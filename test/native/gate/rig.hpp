// Plans, and a short way to put claims to a gate.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

#include "../../../native/reflex/gate.hpp"

namespace pawl::test {

using W = Witness;
using Said = std::vector<std::pair<Witness, Stance>>;
inline constexpr Stance kYes = Stance::Supports;
inline constexpr Stance kNo = Stance::Refutes;

inline void require(bool ok, const char* what) {
  if (ok) return;
  std::printf("failed: %s\n", what);
  std::exit(1);
}

/// held(0), in(0), held(1), on(1), held(0), on(0), open(2), at(1), closed(2), held(1), at(1), until(3)
inline Plan longPlan() {
  Plan plan;
  for (const Effect effect : {Effect{EffectKind::Held, 0}, Effect{EffectKind::In, 0}, Effect{EffectKind::Held, 1},
                              Effect{EffectKind::On, 1}, Effect{EffectKind::Held, 0}, Effect{EffectKind::On, 0},
                              Effect{EffectKind::Open, 2}, Effect{EffectKind::At, 1}, Effect{EffectKind::Closed, 2},
                              Effect{EffectKind::Held, 1}, Effect{EffectKind::At, 1}, Effect{EffectKind::Until, 3}}) {
    plan.effects[plan.count++] = effect;
  }
  return plan;
}

inline Ruling say(Gate& gate, std::size_t subgoal, const Said& said, bool stopped = false) {
  Look look;
  look.subgoal = subgoal;
  look.epoch = gate.epoch();
  for (const auto& [witness, stance] : said) look.claims[look.count++] = {witness, stance, 0};
  return gate.judge(look, 0, stopped);
}

inline Plan planOf(std::initializer_list<Effect> effects) {
  Plan plan;
  for (const Effect effect : effects) plan.effects[plan.count++] = effect;
  return plan;
}

/// With the first `earned` subgoals vouched for, and that forgotten.
inline Gate gateAt(const Plan& plan, std::size_t earned) {
  Gate gate;
  gate.start(plan, 0);
  for (std::size_t i = 0; i < earned; ++i) say(gate, i, {{W::Person, kYes}});
  gate.newEpoch(0);
  return gate;
}

}  // namespace pawl::test
