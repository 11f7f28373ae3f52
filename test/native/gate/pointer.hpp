// What a verdict or a new plan does to the pointer.
#pragma once

#include <string_view>

#include "rig.hpp"

namespace pawl::test {

inline void whatConsumesWhat() {
  // By the earlier effect and then the later, in the order of `EffectKind`.
  constexpr std::array<std::string_view, kEffectKinds> kConsumed{".xxx.....", "x..x.....", "x..x.....",
                                                                 "x..x.....", ".....x...", "....x....",
                                                                 ".......x.", "......x..", "........."};
  for (std::size_t a = 0; a < kEffectKinds; ++a) {
    for (std::size_t b = 0; b < kEffectKinds; ++b) {
      for (const std::uint16_t subject : {0, 1}) {
        const Effect earlier{static_cast<EffectKind>(a), 0};
        const Effect later{static_cast<EffectKind>(b), subject};
        const bool consumes = subject == 0 && kConsumed[a][b] == 'x';
        Gate gate = gateAt(planOf({earlier, later}), 2);
        require((say(gate, 0, {}).basis == Basis::OutOfTurn) == consumes, "only what is consumed goes unwatched");
        const bool places = consumes && earlier.kind == EffectKind::Held;
        require(say(gate, 1, {{W::Person, kNo}}).pointer == (places ? 0 : 1), "only a placement takes another back");
        require((say(gate, 1, {{W::Person, kYes}}).pointer == 2), "and earns it again");
        gate = gateAt(planOf({earlier, later}), 0);
        require((say(gate, 1, {{W::Person, kYes}}).pointer == 2) == places, "only a placement may run ahead");
      }
    }
  }
}

inline void rulings() {
  Gate gate = gateAt(longPlan(), 1);
  const Ruling again = say(gate, 0, {{W::Confirms, kYes}});
  require(again.verdict == Verdict::Achieved && again.change == Change::None, "nothing is earned twice");
  require(say(gate, 3, {{W::Person, kYes}}).basis == Basis::OutOfTurn, "no placement runs farther ahead");
  require(say(gate, 1, {{W::Person, kNo}}).subgoal == 1, "a ruling names its subgoal");
  require(say(gate, 1, {{W::Geometry, kYes}}).verdict == Verdict::Failed, "a person's no lasts for the epoch");
  require(say(gate, 1, {{W::Person, kYes}}).pointer == 2, "unless they take it back");

  gate = gateAt(planOf({{EffectKind::Open, 0}}), 1);
  require(say(gate, 1, {{W::Person, kYes}}).basis == Basis::OutOfTurn, "nothing lies past a plan's end");
}

inline void plans() {
  Plan full;
  full.effects.fill({EffectKind::Until, 0});
  full.count = kMaxSubgoals + 1;
  Gate gate = gateAt(full, kMaxSubgoals + 1);
  require(gate.pointer() == kMaxSubgoals, "a plan is cut to the subgoals that there is room for");
  require(say(gate, 0, {}).basis == Basis::NoEvidence, "and its first is still watched");
  full.kept = kMaxSubgoals + 1;
  gate.start(full, 0);
  require(gate.pointer() == kMaxSubgoals, "all of it can be kept");
  full.effects[5].kind = EffectKind::Open;
  gate.start(full, 0);
  require(gate.pointer() == 5, "another effect on the same thing is not kept");

  // What lies past a shorter plan's end, or past the pointer, must not come back as earned.
  Plan three = planOf({{EffectKind::Open, 0}, {EffectKind::Until, 1}, {EffectKind::Closed, 0}});
  gate = gateAt(three, 3);
  three.kept = 3;
  three.count = 1;
  gate.start(three, 0);
  require(gate.pointer() == 1 && say(gate, 0, {}).basis == Basis::NoEvidence, "a dropped subgoal consumes nothing");
  three.count = 3;
  gate = gateAt(three, 3);
  say(gate, 1, {{W::Person, kNo}});
  gate.start(three, 0);
  require(say(gate, 1, {{W::Person, kYes}}).pointer == 2, "a new plan keeps nothing past the pointer");
  three.kept = 0;
  const std::uint32_t epoch = gate.epoch();
  gate.start(three, 0);
  require(gate.pointer() == 0 && gate.epoch() == epoch + 1, "a plan that keeps nothing starts afresh");
}

}  // namespace pawl::test
