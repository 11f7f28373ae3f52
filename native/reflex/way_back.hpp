#pragma once

#include "follower.hpp"

namespace pawl {

/// A blocked arm stops short of its command, and its controller would push on, and lunge once it was free. So after
/// braking, the command goes slowly back towards where the arm was at the stop, until it meets the arm.
class WayBack {
 public:
  explicit WayBack(const Settings& settings) noexcept : cartesian_(settings.output.cartesian), targets_(settings) {}

  void begin(const Place& measured) noexcept {
    goal_ = measured;
    targets_.clear();
    active_ = true;
  }

  void end(Follower& follower) noexcept {
    if (active_ && follower.driven()) follower.brake();
    active_ = false;
  }

  [[nodiscard]] bool active() const noexcept { return active_; }

  void drive(Follower& follower, const Place& measured, double now, double horizon) noexcept {
    if (!targets_.active()) {
      if (!follower.trajectory().endedBy(now)) return;
      targets_.loadOne(goal_, cartesian_, secondsFrom(follower.place()), now);
      targets_.departFrom(follower.place(), now + kPauseSeconds);
      follower.expectProgress();
    }
    // To go on would pull an arm that has caught up.
    if (met(follower.place(), measured)) return end(follower);
    follower.drive(targets_, horizon);
    if (follower.settled()) end(follower);
  }

 private:
  /// The follower reads its targets ahead, and would start with a spurt.
  static constexpr double kPauseSeconds = 0.1;
  static constexpr double kRadPerS = 0.3;
  static constexpr double kMetresPerS = 0.1;

  [[nodiscard]] double secondsFrom(const Place& commanded) const noexcept {
    if (!cartesian_) return largest(minus(commanded.joints, goal_.joints)) / kRadPerS;
    return std::max(norm(commanded.tool.position - goal_.tool.position) / kMetresPerS,
                    norm(turnBetween(goal_.tool.rotation, commanded.tool.rotation)) / kRadPerS);
  }

  /// The arm is no longer on the goal's side of the command.
  [[nodiscard]] bool met(const Place& commanded, const Place& measured) const noexcept {
    if (cartesian_) {
      constexpr double kMetresPerRadian = kMetresPerS / kRadPerS;
      const Pose& tool = commanded.tool;
      const double shifts = dot(measured.tool.position - tool.position, goal_.tool.position - tool.position);
      const double turns =
          dot(turnBetween(tool.rotation, measured.tool.rotation), turnBetween(tool.rotation, goal_.tool.rotation));
      return shifts + kMetresPerRadian * kMetresPerRadian * turns <= 0;
    }
    double along = 0;
    for (std::size_t j = 0; j < kMaxJoints; ++j) {
      along += (measured.joints[j] - commanded.joints[j]) * (goal_.joints[j] - commanded.joints[j]);
    }
    return along <= 0;
  }

  bool cartesian_;
  Targets targets_;
  Place goal_;
  bool active_ = false;
};

}  // namespace pawl
