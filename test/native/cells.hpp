// Arms and limits for the reflex's tests.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "../../native/reflex/settings.hpp"

namespace pawl::test {

inline void require(bool ok, const char* what) {
  if (ok) return;
  std::printf("failed: %s\n", what);
  std::exit(1);
}

struct Cell {
  Settings settings;
  Joints home{};
};

inline Settings usualSettings() {
  Settings settings;
  settings.limits = {1, 2, 7.5, 1000, 0.6, kInfinity, 0.5, 0.15, 1.5, 0.25, 0.1, 0.5, 4};
  settings.gripper = {0.08, 0.004, 0.3, 0.15, 1};
  settings.triggers = {12, 8, 1.5, 1.5, 0.005};
  settings.output.followingTolerance = 0.3;
  return settings;
}

inline void addJoint(Settings& settings, Vec3 at, double roll, Vec3 axis, double lower, double upper, double speed) {
  const Pose origin{at, {std::cos(roll / 2), {std::sin(roll / 2), 0, 0}}};
  settings.chain.joints[settings.chain.count++] = {false, origin, axis, lower, upper, speed, 2, {0.01, 0.02, 0.03}};
}

inline void addHand(Settings& settings, double length, double radius, std::size_t wrist, std::size_t elbow) {
  const std::size_t last = settings.chain.count - 1;
  settings.chain.tip.position = {0, 0, length};
  settings.spheres = {Sphere{last, {0, 0, length}, 0}, Sphere{last, {0, 0, length}, 0},
                      Sphere{last, {0, 0, length - 1.5 * radius}, radius}, Sphere{wrist, {}, radius},
                      Sphere{elbow, {}, radius}};
}

/// Seven joints with a Panda's proportions, among a post and a thin shelf.
inline Cell sevenJoints() {
  constexpr double kQuarter = 1.5707963267948966;
  constexpr Vec3 kZ{0, 0, 1};
  Settings s = usualSettings();
  addJoint(s, {0, 0, 0.333}, 0, kZ, -2.8973, 2.8973, 2.175);
  addJoint(s, {}, -kQuarter, kZ, -1.7628, 1.7628, 2.175);
  addJoint(s, {0, -0.316, 0}, kQuarter, kZ, -2.8973, 2.8973, 2.175);
  addJoint(s, {0.0825, 0, 0}, kQuarter, kZ, -3.0718, -0.0698, 2.175);
  addJoint(s, {-0.0825, 0.384, 0}, -kQuarter, kZ, -2.8973, 2.8973, 2.61);
  addJoint(s, {}, kQuarter, kZ, -0.0175, 3.7525, 2.61);
  addJoint(s, {0.088, 0, 0}, kQuarter, kZ, -2.8973, 2.8973, 1.5);
  addHand(s, 0.21, 0.05, 5, 3);
  s.workspace = {{{-0.3, -0.55, -0.2}, {0.95, 0.55, 1.0}}, 0, {}, 2};
  s.workspace.keepOuts[0] = {{0.35, 0.2, 0}, {0.45, 0.3, 0.5}};
  s.workspace.keepOuts[1] = {{0.3, -0.5, 0.2}, {0.7, -0.15, 0.201}};
  return {s, {0, -0.15, 0, -2.3, 0, 2.15, 0}};
}

/// A small arm that cannot reach most orientations. Of five joints, the last is continuous.
inline Cell shortArm(std::size_t joints) {
  constexpr Vec3 kY{0, 1, 0};
  Settings s = usualSettings();
  addJoint(s, {0, 0, 0.05}, 0, {0, 0, 1}, -1.9, 1.9, 4);
  addJoint(s, {0, 0, 0.06}, 0, kY, -1.7, 1.7, 4);
  addJoint(s, {0.02, 0, 0.13}, 0, kY, -0.2, 2.4, 4);
  addJoint(s, {0, 0, 0.13}, 0, kY, -1.6, 1.6, 4);
  if (joints == 5) addJoint(s, {0, 0, 0.04}, 0, {0, 0, 1}, -kInfinity, kInfinity, kInfinity);
  addHand(s, 0.1, 0.02, 3, 2);
  s.workspace = {{{-0.15, -0.3, -0.1}, {0.5, 0.25, 0.4}}, 0.01, {}, 1};
  s.workspace.keepOuts[0] = {{0.1, 0.08, 0}, {0.2, 0.12, 0.15}};
  return {s, {0, 0.2, 1.2, 0.8}};
}

/// The five-joint arm on a rail.
inline Cell onARail() {
  Cell cell = shortArm(5);
  ChainSpec& chain = cell.settings.chain;
  std::copy_backward(chain.joints.begin(), chain.joints.begin() + 5, chain.joints.begin() + 6);
  chain.joints[0] = {true, {}, {0.6, -0.8, 0}, -0.1, 0.15, 0.4, 1, {}};
  chain.count = 6;
  addHand(cell.settings, 0.1, 0.02, 4, 3);
  cell.home = {0, 0, 0.2, 1.2, 0.8};
  return cell;
}

}  // namespace pawl::test
