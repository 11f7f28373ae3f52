// What the guard measures with: the limits on motion, the fence and the allowance.
#pragma once

#include "rig.hpp"

namespace pawl::test {

inline void dynamicsKeepInsideTheSettings() {
  Settings settings = sevenJoints().settings;
  settings.limits.speedScale = 0.5;
  const Dynamics usual(settings);
  require(near(usual.jerk, kJerk) && near(usual.acceleration, kAcceleration), "a thousandth is kept for rounding");
  require(near(usual.toolSpeed, 0.3) && near(usual.velocity[0], kJointSpeed / 2), "the scale slows parts and joints");
  require(near(usual.velocity[6], 0.999 * 1.5 / 2), "a joint's own lower speed holds");
  require(near(usual.rampSeconds, 0.015), "a ramp can reverse the acceleration");
  settings.limits.jointJerkRadPerS3 = 10;
  require(near(Dynamics(settings).acceleration, 0.999), "a low jerk lowers the acceleration, so no ramp is over 0.2 s");
  settings.limits.jointJerkRadPerS3 = 1e5;
  require(near(Dynamics(settings).rampSeconds, 0.01), "no ramp is under 10 ms");
}

inline Clearances clearancesAt(const Fence& fence, const Vec3& point) {
  Clearances clearances;
  fence.measure({point, point, point, point, point}, clearances);
  return clearances;
}

inline void clearancesCountEachRadius() {
  Settings settings = gantry();
  settings.workspace = {{{-1, -2, -3}, {4, 5, 6}}, -2.5, {}, 2};
  settings.workspace.keepOuts = {Box{{1.1, -1, -1}, {2, 1, 1}}, Box{{-1, 2.2, -1}, {1, 3, 1}}};
  constexpr std::array<double, kParts> kRadii{0.01, 0.02, 0.03, 0.04, 0.05};
  for (std::size_t part = 0; part < kParts; ++part) settings.spheres[part].radius = kRadii[part];
  const Chain chain(settings.chain);
  Fence fence(settings, chain, 0.25);
  require(fence.size() == 8 && fence.floorHeight() == -2.5, "the table is the floor");

  constexpr std::array<double, 8> kGaps{1.1, 2.2, 2.8, 3.9, 4.8, 5.7, 0.75, 1.75};
  const Clearances empty = clearancesAt(fence, {0.1, 0.2, 0.3});
  fence.setHeld(0.5, 0.125);
  const Clearances holding = clearancesAt(fence, {0.1, 0.2, 0.3});
  for (std::size_t boundary = 0; boundary < kGaps.size(); ++boundary) {
    for (std::size_t part = 0; part < kParts; ++part) {
      require(near(empty[boundary][part], kGaps[boundary] - kRadii[part]), "a clearance is from the part's surface");
    }
    const double reach = boundary == kFloor ? 0.125 : 0.5;
    require(near(holding[boundary][kHeld], kGaps[boundary] - reach), "a held thing is less deep than wide");
  }
  settings.workspace.tableHeightMetres = -4;
  require(Fence(settings, chain, 0).floorHeight() == -3, "a table below the workspace does not enlarge it");
}

inline void normalsPointToMoreRoom(const Fence& fence, const Vec3& point) {
  constexpr double kStep = 1e-8;
  const Clearances here = clearancesAt(fence, point);
  const Clearances x = clearancesAt(fence, point + Vec3{kStep, 0, 0});
  const Clearances y = clearancesAt(fence, point + Vec3{0, kStep, 0});
  const Clearances z = clearancesAt(fence, point + Vec3{0, 0, kStep});
  for (std::size_t b = 0; b < fence.size(); ++b) {
    const Vec3 slope = Vec3{x[b][0] - here[b][0], y[b][0] - here[b][0], z[b][0] - here[b][0]} * (1 / kStep);
    require(near(fence.normal(b, point), slope, 1e-4), "a normal is the slope of its clearance");
  }
}

inline void boxesHaveFacesEdgesAndInsides() {
  Settings settings = gantry();
  settings.workspace.keepOuts = {Box{{1, 2, 3}, {2, 3, 4}}, Box{{-3, -3, -3}, {-2, -2, -2}}};
  settings.workspace.keepOutCount = 2;
  const Chain chain(settings.chain);
  const Fence fence(settings, chain, 0);
  // Along each axis: below the box, within it on either side of its middle, and above it.
  for (const double x : {-0.3, 0.1, 0.505, 0.97, 1.003}) {
    for (const double y : {-0.4, 0.2, 0.48, 0.95, 1.004}) {
      for (const double z : {-0.002, 0.01, 0.51, 0.7, 1.2}) {
        const Vec3 nearest{std::clamp(x, 0.0, 1.0), std::clamp(y, 0.0, 1.0), std::clamp(z, 0.0, 1.0)};
        const double outside = norm(Vec3{x, y, z} - nearest);
        const double distance = outside > 0 ? outside : -std::min({x, y, z, 1 - x, 1 - y, 1 - z});
        const Vec3 point{1 + x, 2 + y, 3 + z};
        require(near(clearancesAt(fence, point)[kSides][0], distance), "a box's clearance is the distance to it");
        normalsPointToMoreRoom(fence, point);
      }
    }
  }
}

inline void velocitiesMatchPositions(const Cell& cell) {
  constexpr double kSeconds = 1e-7;
  const Rig rig(cell.settings);
  const Fence fence(cell.settings, rig.chain, 0);
  const Joints rates{0.3, -0.5, 0.7, 0.2, -0.9, 0.4, 0.6};
  const Joints q = plus(cell.home, rates, 0.1);
  const Centres before = fence.centres(rig.frames(q));
  const Centres after = fence.centres(rig.frames(plus(q, rates, kSeconds)));
  const Centres velocities = fence.velocities(rig.frames(q), before, rates);
  require(near(before[kTool], rig.chain.toolAt(q).position), "the tool's sphere is at the tool");
  for (std::size_t part = 0; part < kParts; ++part) {
    require(near(velocities[part], (after[part] - before[part]) * (1 / kSeconds), 1e-6), "each part's velocity");
  }
}

inline void allowancesOnlyShrink() {
  const Settings settings = gantry();
  const Chain chain(settings.chain);
  const Fence fence(settings, chain, 0);
  Allowance allowance;
  allowance.release();
  allowance.tighten(chain, {-2, 2, -2.5, 2.5}, 0.25);
  allowance.tighten(chain, {-3, 3, -3, 3}, 0.25);
  for (std::size_t j = 0; j < 4; ++j) {
    require(allowance.lower[j] == (j == 2 ? -2.75 : -2), "only a joint below its range is allowed below it");
    require(allowance.upper[j] == (j == 3 ? 2.75 : 2), "only a joint above its range is allowed above it");
  }
  allowance.tighten(fence, clearancesAt(fence, {-9, -9.5, 0}), 0.25);
  allowance.tighten(fence, clearancesAt(fence, {-10, -10, 10}), 0.25);
  allowance.releasePart(kHand);
  for (std::size_t side = 0; side < kSides; ++side) {
    for (std::size_t part = 0; part < kParts; ++part) {
      const double least = side == 1 ? -0.75 : 0;
      require(allowance.least[side][part] == (part == kHand ? -kInfinity : least), "the same for each part");
    }
  }
}

inline void bounds() {
  dynamicsKeepInsideTheSettings();
  clearancesCountEachRadius();
  allowancesOnlyShrink();
  velocitiesMatchPositions(sevenJoints());
  velocitiesMatchPositions(onARail());
  boxesHaveFacesEdgesAndInsides();
}

}  // namespace pawl::test
