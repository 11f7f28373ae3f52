#pragma once

#include <optional>

#include "repeats.hpp"
#include "targets.hpp"

namespace pawl {

/// Whether the force that is read now may be taken for the sensor's zero. None is ever far from a free hand's.
enum class Tare : std::uint8_t { Afresh, IfSmall, Never };

/// Checks joint samples, and works out the tool's pose and the outside load from them.
class Senses {
 public:
  Senses(const Settings& settings, const Chain& chain) noexcept;

  /// Whether the sample was taken. A late or jumping one is not.
  /// @param unwrap a command is under way, so a continuous joint counts on through its driver's wrap.
  bool take(const Sample& sample, double now, Tare tare, bool unwrap) noexcept;
  /// Effort also pays for acceleration, so what is judged from it gets more room after the command has accelerated.
  void noteAcceleration(double radPerS2) noexcept { acceleration_ = std::max(acceleration_, radPerS2); }
  /// Set by `take` when jumps persist.
  [[nodiscard]] const std::optional<Fault>& jumped() const noexcept { return jumped_; }
  /// @param toMove the arm is to move, so the signal behind a force limit must be fresh too.
  [[nodiscard]] std::optional<Fault> stale(double now, bool toMove) const noexcept;

  [[nodiscard]] bool ready() const noexcept { return std::isfinite(observedAt_); }
  [[nodiscard]] double observedAt() const noexcept { return observedAt_; }
  [[nodiscard]] const Place& place() const noexcept { return place_; }
  [[nodiscard]] const Frames& frames() const noexcept { return frames_; }
  /// NaN without the signal, as is `force`.
  [[nodiscard]] double opening() const noexcept;
  [[nodiscard]] Fingers fingers() const noexcept { return {opening(), gripEffort_, gripDetected_, openingAge_}; }
  /// Filtered and tared, along the base's axes.
  [[nodiscard]] Vec3 force() const noexcept;
  /// The size of `force`, less what the arm's own acceleration could explain; zero without the signal.
  [[nodiscard]] double outsideNewtons() const noexcept;
  /// The largest sudden joint torque above gravity, less the same.
  [[nodiscard]] double spikeNewtonMetres() const noexcept;

  void remember(Memory& memory);

 private:
  [[nodiscard]] bool plausible(const Joints& q, double seconds) noexcept;
  void takeLoad(const Sample& sample, double seconds, Tare tare) noexcept;
  [[nodiscard]] bool fresh(double at) const noexcept;

  const Chain& chain_;
  Limits limits_;
  Output output_;
  double smallNewtons_;
  Vec3 freeHand_;
  /// How far from `freeHand_` the zero may be.
  double largestBiasNewtons_;
  double reach_;
  Joints inertia_;

  double observedAt_ = -kInfinity;
  Place place_;
  Frames frames_{};
  double suspicion_ = 0;
  std::optional<Fault> jumped_;
  Repeats repeats_;

  double opening_ = 0;
  double openingAt_ = -kInfinity;
  double openingAge_ = 0;
  double gripEffort_ = kNotMeasured;
  double gripDetected_ = kNotMeasured;
  Vec3 load_;
  Vec3 zero_;
  double loadAt_ = -kInfinity;
  Joints torque_{};
  Joints usualTorque_{};
  double torqueAt_ = -kInfinity;
  double acceleration_ = 0;
};

}  // namespace pawl
