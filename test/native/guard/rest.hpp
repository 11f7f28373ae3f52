// Where an arm that something else has set going is braked to.
#pragma once

#include "lead.hpp"

namespace pawl::test {

inline Rest restOf(const Settings& settings, const Joints& q, const Joints& rates) {
  const Rig rig(settings);
  return rig.guard.restFrom(rig.place(q), rig.frames(q), rates);
}

inline void brakingTakesItsTime() {
  const Joints q{0.1, 0.2};
  const Rest slow = restOf(gantry(), q, {0.1, -0.2});
  require(slow.seconds == 0.3 && near(slow.joints, {0.112, 0.176}), "it takes 0.3 s, and 0.4 of the way at speed");
  require(near(restOf(fastGantry(), q, {1.5}).seconds, 3.95 * 1.5 / kAcceleration), "longer, for the acceleration");
  Settings gentle = fastGantry();
  gentle.limits.jointJerkRadPerS3 = 50;
  require(near(restOf(gentle, q, {0.5}).seconds, std::sqrt(36 * 0.5 / 49.95)), "or for the jerk");
  require(restOf(fastGantry(), q, {5}).seconds == 2, "and at most 2 s");
  for (const double rate : {0.0, kNotMeasured, kInfinity}) {
    const Rest rest = restOf(gantry(), q, {rate});
    require(rest.joints == q && rest.seconds == 0.3, "a still arm, or one of unknown speed, rests where it is");
  }
}

inline void brakingKeepsTheLimits() {
  // With nothing in the way, this rate brakes over 60 mm.
  const auto goes = [](const Settings& settings, double from) {
    return restOf(settings, {from}, {0.5}).joints[0] - from;
  };
  const auto before = [&](double room) { return goes(walledGantry(), 0.4997 - room); };
  require(near(before(0.060001), 0.06) && near(before(0.059999), 0.048), "before a wall, it goes a fifth less");
  const double shortest = 0.06 * std::pow(0.8, 15);
  require(near(before(1.01 * shortest), shortest) && before(0.99 * shortest) == 0, "up to 16 tries, then nowhere");
  require(near(goes(leashed(false, 0.05), 1), 0.048), "a setpoint stays within its lead of where the arm now is");

  const auto whole = [](double toolSpeed) {
    Settings settings = gantry();
    settings.limits.toolSpeedMetresPerS = toolSpeed;
    return near(restOf(settings, {}, {0.5}).joints[0], 0.06);
  };
  require(whole(0.4001 / 0.98) && !whole(0.3999 / 0.98), "the way there keeps to the speed, even from rest");

  Rig rig(walledGantry());
  rig.guard.noteCommand({}, rig.frames({}));
  const Rest inward = rig.guard.restFrom(rig.place({0.7}), rig.frames({0.7}), {-0.5});
  require(near(inward.joints[0], 0.64), "an arm that was pushed outside brakes on its way back");
  const Joints turned = only(3, 2.5);
  require(near(rig.guard.restFrom(rig.place(turned), rig.frames(turned), only(3, -0.5)).joints[3], 2.44),
          "and so does a joint");
  require(!rig.admits(creep({0.7}, {0.7001})), "asking changes nothing");
}

inline void resting() {
  brakingTakesItsTime();
  brakingKeepsTheLimits();
}

}  // namespace pawl::test
