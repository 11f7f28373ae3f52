// A gantry, on which joints and positions are the same numbers, so that each test can state the exact limit.
#pragma once

#include "../../../native/reflex/guard.hpp"
#include "../cells.hpp"

namespace pawl::test {

inline constexpr double kJointSpeed = 0.999 * 2;
inline constexpr double kAcceleration = 0.999 * 7.5;
inline constexpr double kJerk = 0.999 * 1000;

inline bool near(double a, double b, double play = 1e-9) { return std::abs(a - b) <= play; }
inline bool near(const Vec3& a, const Vec3& b, double play = 1e-9) { return norm(a - b) <= play; }
inline bool near(const Joints& a, const Joints& b, double play = 1e-9) {
  return isFinite(a) && largest(minus(a, b)) <= play;
}

/// Whether `passes` holds just short of `limit` and fails just beyond it.
template <typename Passes>
bool endsAt(double limit, const Passes& passes) {
  return passes(limit - 1e-7) && !passes(limit + 1e-7);
}

inline Joints only(std::size_t joint, double value) {
  Joints joints{};
  joints[joint] = value;
  return joints;
}

/// Three joints slide along x, y and z, and a fourth turns. Every part is a point on it, and every wall is far.
inline Settings gantry() {
  Settings settings = usualSettings();
  for (const Vec3& axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}, Vec3{0, 0, 1}}) {
    addJoint(settings, {}, 0, axis, -2, 2, kInfinity);
    settings.chain.joints[settings.chain.count - 1].prismatic = settings.chain.count < 4;
  }
  addHand(settings, 0, 0, 3, 3);
  settings.workspace = {{{-9, -9, -9}, {9, 9, 9}}, -9, {}, 0};
  return settings;
}

/// The gantry, with only its joints' speed limited.
inline Settings fastGantry() {
  Settings settings = gantry();
  settings.limits.toolSpeedMetresPerS = 100;
  return settings;
}

/// The gantry, with each wall half a metre from home.
inline Settings walledGantry() {
  Settings settings = gantry();
  settings.workspace.box = {{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}};
  return settings;
}

/// The gantry's joints at this distance from home towards one side of the workspace.
inline Joints towards(std::size_t side, double metres) { return only(side % 3, side < 3 ? -metres : metres); }

inline Trajectory piece(const Motion& from, double seconds, const Joints& acceleration = {}) {
  Trajectory trajectory;
  trajectory.restart(0, from);
  trajectory.extend(seconds, acceleration);
  return trajectory;
}

/// From rest to rest in a straight line, too slowly for any limit of speed.
inline Trajectory creep(const Joints& from, const Joints& to) {
  const Joints way = minus(to, from);
  const double seconds = 0.1 + 4 * largest(way);
  const Joints acceleration = scaled(way, 6 / (seconds * seconds));
  return piece({from, {}, acceleration}, seconds, scaled(acceleration, -1));
}

struct Rig {
  explicit Rig(const Settings& settings) : chain(settings.chain), guard(settings, chain) {}
  Rig(const Rig&) = delete;

  [[nodiscard]] Frames frames(const Joints& q) const {
    Frames frames;
    chain.place(q, frames);
    return frames;
  }
  [[nodiscard]] Place place(const Joints& q) const { return {q, chain.toolAt(q)}; }
  std::optional<Fault> measure(const Joints& q) { return guard.noteMeasured(place(q), frames(q)); }

  bool admits(const Trajectory& trajectory) {
    const Joints& q = trajectory[0].motion.position;
    guard.noteCommand(q, frames(q));
    return guard.admits(trajectory, frames(q));
  }

  Joints slide(const Joints& q, const Joints& motion) {
    guard.noteCommand(q, frames(q));
    return guard.slide(q, frames(q), motion);
  }

  Chain chain;
  Guard guard;
};

}  // namespace pawl::test
