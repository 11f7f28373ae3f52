// The measured arm, and what it holds.
#pragma once

#include <cstring>

#include "rig.hpp"

namespace pawl::test {

inline std::optional<Fault> faultOnGoing(const Settings& settings, const Joints& from, const Joints& to) {
  Rig rig(settings);
  require(!rig.measure(from), "an arm may be anywhere when it is first seen");
  return rig.measure(to);
}

inline bool says(const std::optional<Fault>& fault, const char* words, std::size_t subject, double value,
                 double limit) {
  return fault && fault->code == FaultCode::OutsideLimits && std::strstr(fault->figures, words) != nullptr &&
         fault->subject == subject && near(fault->value, value) && fault->limit == limit;
}

inline void measuredJointsHavePlay() {
  for (std::size_t j = 0; j < 4; ++j) {
    for (const double sign : {-1.0, 1.0}) {
      const auto fault = [&](double from, double to) {
        return faultOnGoing(gantry(), only(j, sign * from), only(j, sign * to));
      };
      require(endsAt(2.03, [&](double q) { return !fault(0, q); }), "a joint may be 0.03 rad beyond its range");
      require(endsAt(2.53, [&](double q) { return !fault(2.5, q); }), "or beyond where it started outside");
      require(says(fault(0, 2.1), "{joint}", j, sign * 2.1, sign * 2), "the fault names the joint and its limit");
    }
  }
  Settings settings = gantry();
  settings.chain.joints[0].upper = 0;
  require(!faultOnGoing(settings, {}, {0.03}), "exactly that far is no fault");
}

inline void measuredPartsHavePlay() {
  for (std::size_t part = 0; part < kParts; ++part) {
    Settings settings = walledGantry();
    settings.spheres[part].radius = 0.1;
    for (std::size_t side = 0; side < kSides; ++side) {
      const auto fault = [&](double from, double to) {
        return faultOnGoing(settings, towards(side, from), towards(side, to));
      };
      require(endsAt(0.43, [&](double metres) { return !fault(0, metres); }), "a part may be 3 cm outside");
      require(endsAt(0.48, [&](double metres) { return !fault(0.45, metres); }), "or beyond where it started");
      const char* words = side == kFloor ? "below the table" : "outside the workspace";
      require(says(fault(0, 0.45), words, part, 0.05, 0), "the fault names the part and the boundary");
    }
  }
  Settings settings = gantry();
  settings.workspace.box.max.x = 0;
  require(!faultOnGoing(settings, {}, {0.03}), "exactly that far is no fault");

  Rig rig(walledGantry());
  require(!rig.measure({0.8}) && !rig.measure({0.6}) && rig.measure({0.7}), "ground that is won is not given back");
  rig.guard.forgetMeasured();
  require(!rig.measure({0.7}), "until a stop is cleared");
}

inline void boxesGrowByHalfAStride() {
  Settings settings = gantry();
  settings.workspace.keepOuts[0] = {{0.5, -1, -1}, {1.5, 1, 1}};
  settings.workspace.keepOutCount = 1;
  require(says(faultOnGoing(settings, {}, {0.6}), "keep-out", kTool, 0.103, 0), "at 0.6 m/s and 10 ms, by 3 mm");
  settings.chain.tip.position.z = 2;
  const double seconds = std::sqrt(8 * 0.0003 / (2.5 * 2 * kAcceleration));
  require(says(faultOnGoing(settings, {}, {0.6}), "keep-out", kTool, 0.1 + 0.3 * seconds, 0),
          "a long arm is checked so often that its path bulges by no more than 0.3 mm");
}

inline void heldThingsCanBeSetDown() {
  const auto reachesDown = [](double pickedAbove, double depth) {
    // Hung 0.1 m below the other parts, so that it meets the table first.
    Settings settings = walledGantry();
    settings.spheres[kHeld].centre.z = -0.1;
    return endsAt(0.43 - depth, [&](double metres) {
      Rig rig(settings);
      rig.guard.setHeld(0.2, {{0, 0, pickedAbove - 0.5}, {}});
      rig.measure({});
      rig.guard.setHeld(0.2, {});
      return !rig.measure(towards(kFloor, metres));
    });
  };
  require(reachesDown(0.4, 0.1), "a held thing reaches half of its radius below the tool");
  require(reachesDown(0.05, 0.045), "or to 5 mm above the table that it was picked from, however high it goes");
  require(reachesDown(0, 0), "and never above the tool");

  Rig rig(walledGantry());
  const Joints q{0.45};
  require(!rig.measure(q) && rig.admits(creep(q, {0.46})), "an empty hand may go near a wall");
  rig.guard.setHeld(0.2, {});
  require(!rig.measure(q), "a thing that is picked up across it is no fault");
  require(says(rig.measure({0.49}), "outside", kHeld, 0.19, 0), "but it may go no farther");
  require(rig.admits(creep(q, {0.4505})) && !rig.admits(creep(q, {0.46})), "nor be commanded to");
}

inline void watching() {
  measuredJointsHavePlay();
  boxesGrowByHalfAStride();
  heldThingsCanBeSetDown();
  measuredPartsHavePlay();
}

}  // namespace pawl::test
