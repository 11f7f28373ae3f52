#pragma once

#include "guard.hpp"

namespace pawl {

/// Turns targets into a trajectory that ends at rest. The command is always a point on the last trajectory that the
/// guard admitted, so a late step, a refused plan and a dead daemon all come to the same safe stop.
class Follower {
 public:
  Follower(const Settings& settings, const Chain& chain, Guard& guard) noexcept;

  /// Starts again at rest.
  void restart(const Joints& q, double now) noexcept;
  /// Moves the command along its trajectory. Call it before `drive` or `brake`.
  void advance(double now) noexcept;
  /// Plans `horizon` seconds of motion towards the targets, and the braking after it.
  void drive(const Targets& targets, double horizon) noexcept;
  void brake() noexcept;
  /// New targets get their own time to be reached.
  void expectProgress() noexcept { nearest_ = kInfinity; }
  /// Gives the resting command the joints nearest to `q` that have the same tool pose, if there are any.
  [[nodiscard]] bool adoptPosture(Joints q) noexcept;
  /// How long a controller needs to glide from the resting command to `q` within the limits on motion.
  [[nodiscard]] double glideSeconds(const Joints& q) const noexcept;

  [[nodiscard]] const Motion& motion() const noexcept { return motion_; }
  [[nodiscard]] const Frames& frames() const noexcept { return frames_; }
  [[nodiscard]] const Place& place() const noexcept { return place_; }
  [[nodiscard]] const Trajectory& trajectory() const noexcept { return trajectories_[current_]; }

  /// The trajectory was planned by `drive`, and `brake` has not been called since.
  [[nodiscard]] bool driven() const noexcept { return driven_; }
  /// As of the last `drive`: the rows are over, and the command is at the last one or gets no nearer.
  [[nodiscard]] bool settled() const noexcept { return settled_; }
  /// As of the last `drive`: a limit keeps the command far from its target.
  [[nodiscard]] bool clamped() const noexcept { return clamped_; }
  /// The distance to the target, in metres for a Cartesian one and otherwise in radians.
  [[nodiscard]] double gap() const noexcept { return gap_; }

  void remember(Memory& memory);

 private:
  /// The way from one commanded state to its target.
  struct Aim {
    Joints velocity{};
    double gap = 0;
    /// The part of the gap that limits or the arm's reach rule out.
    double denied = 0;
    double turn = 0;
  };

  /// A linear filter from target to command with three equal poles, so that it never overshoots.
  struct Gains {
    explicit Gains(const Dynamics& dynamics) noexcept;
    double velocityPerError;
    double accelerationPerVelocity;
    double jerkPerAcceleration;
  };

  [[nodiscard]] Aim aim(const Targets& targets, double time, const Joints& q, const Frames& frames,
                        const Pose& tool) const noexcept;
  [[nodiscard]] Joints accelerationFor(const Motion& motion, const Joints& velocity) const noexcept;
  [[nodiscard]] Trajectory& draft() noexcept;
  /// Brakes the draft, and makes it the trajectory if the guard admits it.
  bool submit(Trajectory& draft) noexcept;
  void assess(const Targets& targets, const Aim& aim) noexcept;

  const Chain& chain_;
  Guard& guard_;
  Dynamics dynamics_;
  Gains gains_;
  double reach_;
  std::array<Trajectory, 2> trajectories_{};
  std::size_t current_ = 0;
  double now_ = 0;
  Motion motion_;
  Frames frames_{};
  Place place_;
  /// Scales the wanted velocity; it falls when the guard refuses a plan, and recovers with time.
  double boldness_ = 1;
  bool driven_ = false;
  bool settled_ = false;
  bool clamped_ = false;
  double gap_ = 0;
  double nearest_ = kInfinity;
  double nearestAt_ = 0;
};

}  // namespace pawl
