// The check of a whole trajectory, which is all that safety relies on.
#pragma once

#include "lead.hpp"

namespace pawl::test {

inline constexpr double kCheckedSpeed = 0.98 * 0.6;

/// Each case breaks one limit, at one point of one piece.
inline void jointLimitsAreExact(std::size_t j, double sign) {
  const auto admits = [&](double q, double v, double a, double seconds, double lastA) {
    const Motion from{only(j, sign * q), only(j, sign * v), only(j, sign * a)};
    return Rig(fastGantry()).admits(piece(from, seconds, only(j, sign * lastA)));
  };
  require(endsAt(2 - 0.003, [&](double q) { return admits(q, 0.1, 0, 0.03, 0); }), "a piece ends within the range");
  require(endsAt(2 - 0.0001, [&](double q) { return admits(q, 0.01, -2, 0.03, -2); }), "its first bend is within it");
  require(endsAt(2 - 0.0007, [&](double q) { return admits(q, 0.05, -2, 0.03, -2); }), "and so is its second");
  require(endsAt(kJointSpeed - 0.06, [&](double v) { return admits(0, v, 2, 0.03, 2); }), "it ends within the speed");
  require(endsAt(kJointSpeed - 0.03, [&](double v) { return admits(0, v, 2, 0.03, -2); }), "and bends within it");
  require(endsAt(kAcceleration, [&](double a) { return admits(0, 0, 0, 0.03, a); }), "the acceleration");
  require(endsAt(kJerk * 0.004, [&](double a) { return admits(0, 0, -1, 0.004, a - 1); }), "the jerk");

  require(admits(2, 0, 0, 0.03, 0) && admits(0, kJointSpeed, 0, 0.03, 0), "a limit itself is allowed");
  constexpr double kRounded = 1 + 1e-9;
  require(admits(0, 0, 0, 0.03, kAcceleration * kRounded) && admits(0, 0, 0, 0.004, kJerk * 0.004 * kRounded),
          "and so is the follower's rounding");
  for (const double bad : {kNotMeasured, kInfinity}) {
    require(!admits(0, bad, 0, 0.03, 0) && !admits(0, 0, bad, 0.03, 0) && !admits(0, 0, 0, 0.03, bad) &&
                !admits(0, 0, 0, bad, 0),
            "nothing that is not finite is admitted");
  }
  require(endsAt(2.502 - 0.003,
                 [&](double q) {
                   Rig rig(fastGantry());
                   rig.guard.noteCommand(only(j, sign * 2.5), rig.frames(only(j, sign * 2.5)));
                   const Joints from = only(j, sign * q);
                   return rig.guard.admits(piece({from, only(j, sign * 0.1), {}}, 0.03), rig.frames(from));
                 }),
          "a joint that starts outside may go 2 mrad farther");
}

inline void everyPieceIsChecked() {
  const auto admits = [](const Settings& settings, double q, double a) {
    Trajectory trajectory = piece({{q}, {0.1}, {}}, 0.05);
    trajectory.extend(0.02, {});
    trajectory.extend(0.004, {a});
    return Rig(settings).admits(trajectory);
  };
  require(endsAt(kJerk * 0.004, [&](double a) { return admits(gantry(), 0, a); }), "a last piece's jerk");
  require(endsAt(0.4997 - 0.0074, [&](double q) { return admits(walledGantry(), q, 0); }), "a last piece's path");

  Trajectory reused = piece({}, 0.02);
  reused.extend(1, {5});
  reused.restart(0, {});
  reused.extend(0.02, {});
  require(Rig(gantry()).admits(reused), "and nothing that is left over from an earlier plan");
}

inline void partsKeepClear() {
  for (std::size_t side = 0; side < kSides; ++side) {
    Settings settings = walledGantry();
    settings.spheres[side % kParts].radius = 0.1;
    const auto admits = [&](double from, double to) {
      return Rig(settings).admits(creep(towards(side, from), towards(side, to)));
    };
    require(endsAt(0.3997, [&](double to) { return admits(0.39, to); }), "a part stays 0.3 mm inside");
    require(admits(0.3999, 0.3999) && admits(0.3999, 0.39) && !admits(0.3999, 0.399901), "a nearer one may only leave");
    require(endsAt(0.4507, [&](double to) { return admits(0.45, to); }), "one that starts outside gets no way out");
  }
  Rig rig(walledGantry());
  require(rig.admits(creep({0.6}, {0.59})) && rig.admits(creep({0.59}, {0.58})), "it may come back in");
  require(!rig.admits(creep({0.58}, {0.59})) && !rig.admits(creep({0.6}, {0.6001})), "but not return");
  rig.guard.forgetCommanded();
  require(rig.admits(creep({0.6}, {0.6001})), "until it starts afresh");

  Settings edge = gantry();
  edge.workspace.box.max.x = 0;
  require(Rig(edge).admits(creep({-0.0001}, {-0.0001 + 1e-13})), "rounding does not pin a part that is near");
  Rig exact(edge);
  exact.guard.noteCommand({-1}, exact.frames({-1}));
  require(exact.guard.admits(piece({{-0.0003}, {}, {}}, 0.01), exact.frames({-0.0003})), "0.3 mm itself is allowed");

  Settings sheet = gantry();
  sheet.workspace.keepOuts[0] = {{0, -1, -1}, {1e-6, 1, 1}};
  sheet.workspace.keepOutCount = 1;
  for (int millimetres = 4; millimetres < 40; ++millimetres) {
    require(!Rig(sheet).admits(piece({{-0.001 * millimetres}, {0.58}, {}}, 0.2)), "no part steps over a thin sheet");
  }
}

inline void partsKeepTheirSpeed() {
  const auto speedUp = [](double v) { return Rig(gantry()).admits(piece({{}, {0.6 * v, 0.8 * v}, {}}, 0.02, {3, 4})); };
  require(endsAt(kCheckedSpeed - 0.05, speedUp), "a part keeps 2% below its speed");
  require(Rig(gantry()).admits(piece({{}, {kCheckedSpeed}, {}}, 0.02)), "that speed itself is allowed");
  for (std::size_t part = 0; part < kParts; ++part) {
    Settings settings = gantry();
    settings.spheres[part].centre = {0.5, 0, 0};
    const auto turn = [&](double v) { return Rig(settings).admits(piece({{}, only(3, v), {}}, 0.02)); };
    require(endsAt(2 * kCheckedSpeed, turn), "whichever is fastest");
  }

  // The speed peaks between two samples, and is bounded by where its tangent gets to in half a stride.
  const auto strideIs = [](double wall, double seconds) {
    Settings settings = gantry();
    settings.workspace.box.max.y = wall;
    return endsAt(kCheckedSpeed - seconds, [&](double v) {
      return Rig(settings).admits(piece({{}, {v}, {2}}, 2 * seconds, {-6}));
    });
  };
  require(strideIs(9, 0.04), "in the open, samples are 40 ms apart");
  require(strideIs(0.0153, 0.025), "near a wall, as long as full speed takes to reach it");
  require(strideIs(0.001, 0.01), "and at least 10 ms");
}

inline void setpointsKeepTheirLead() {
  for (const bool cartesian : {false, true}) {
    const auto admits = [&](double from, double to) {
      Rig rig(leashed(cartesian));
      rig.measure({});
      return rig.admits(creep({from}, {to}));
    };
    require(endsAt(0.1, [&](double to) { return admits(0.09, to); }), "a setpoint stays within its lead");
    require(admits(0.25, 0.25) && admits(0.25, 0.24) && !admits(0.25, 0.250001), "from beyond, it may only come back");
  }
}

inline void theFullestCellFits() {
  Cell cell = sevenJoints();
  cell.settings.output.maxLead = 0.1;
  Workspace& workspace = cell.settings.workspace;
  workspace.keepOuts.fill({{5, 5, 5}, {6, 6, 6}});
  workspace.keepOutCount = kMaxKeepOuts;
  const Joints motion = only(0, 0.01);
  const Trajectory turn = creep(cell.home, plus(cell.home, motion, 1));
  Rig rig(cell.settings);
  require(!rig.measure(cell.home) && rig.admits(turn) && rig.slide(cell.home, motion) == motion &&
              rig.guard.leash().share(cell.home, rig.frames(cell.home), motion) == 1,
          "seven joints move among sixteen boxes");
  const Vec3 tool = rig.chain.toolAt(cell.home).position;
  workspace.keepOuts.back() = {tool + Vec3{-0.01, 0.0035, -0.01}, tool + Vec3{0.01, 0.1, 0}};
  require(!Rig(cell.settings).admits(turn), "and the last box counts");
}

inline void checking() {
  theFullestCellFits();
  everyPieceIsChecked();
  partsKeepTheirSpeed();
  setpointsKeepTheirLead();
  for (std::size_t j = 0; j < 4; ++j) {
    for (const double sign : {-1.0, 1.0}) jointLimitsAreExact(j, sign);
  }
  partsKeepClear();
}

}  // namespace pawl::test
