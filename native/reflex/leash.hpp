#pragma once

#include "targets.hpp"

namespace pawl {

/// Keeps a setpoint within its lead of the measured arm, which is the only stop that such an output has.
class Leash {
 public:
  Leash(const Output& output, const Chain& chain) noexcept : output_(output), chain_(chain) {}

  void tieTo(const Place& measured) noexcept { measured_ = measured; }

  /// How far this command is from the measured arm, in the output's unit.
  [[nodiscard]] double lead(const Joints& q, const Frames& frames) const noexcept {
    if (!output_.cartesian) return largest(minus(q, measured_.joints));
    const Pose tool = chain_.tool(frames);
    return std::max(norm(tool.position - measured_.tool.position),
                    kMetresPerRadian * norm(turnBetween(measured_.tool.rotation, tool.rotation)));
  }

  [[nodiscard]] bool bounded() const noexcept { return std::isfinite(output_.maxLead); }
  [[nodiscard]] double maxLead() const noexcept { return output_.maxLead; }

  /// The share of a joint motion from `q` that stays within the lead.
  [[nodiscard]] double share(const Joints& q, const Frames& frames, const Joints& motion) const noexcept {
    if (!bounded()) return 1;
    const double radius = kAim * output_.maxLead;
    if (output_.cartesian) {
      const Pose tool = chain_.tool(frames);
      const Jacobian jacobian = chain_.jacobian(frames);
      const Vec3 turned = turnBetween(measured_.tool.rotation, tool.rotation);
      return std::min(shareWithin(tool.position - measured_.tool.position, jacobian.linear * motion, radius),
                      shareWithin(turned, jacobian.angular * motion, radius / kMetresPerRadian));
    }
    double least = 1;
    for (std::size_t j = 0; j < chain_.size(); ++j) {
      least = std::min(least, shareWithin({q[j] - measured_.joints[j], 0, 0}, {motion[j], 0, 0}, radius));
    }
    return least;
  }

  void remember(Memory& memory);

 private:
  static constexpr double kAim = 0.95;
  /// A turn counts as the shift of a point about a hand's length from the tool.
  static constexpr double kMetresPerRadian = 0.1;

  /// How much of `step` stays in the ball, or, from outside it, gets no farther away.
  static double shareWithin(const Vec3& from, const Vec3& step, double radius) noexcept {
    const double length = dot(step, step);
    if (length < 1e-12) return 1;
    const double outward = dot(from, step);
    const double room = std::max(radius * radius - dot(from, from), 0.0);
    return std::min((std::sqrt(outward * outward + length * room) - outward) / length, 1.0);
  }

  Output output_;
  const Chain& chain_;
  Place measured_;
};

}  // namespace pawl
