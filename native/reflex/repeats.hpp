#pragma once

#include "math.hpp"

namespace pawl {

/// Notices a driver that has lost its robot and sends its last sample again under new stamps. Positions alone cannot
/// show that, since a still arm's may not change. But efforts that were noisy do not become exact from one sample on.
class Repeats {
 public:
  void take(const Joints& positions, const Joints& efforts, double at) noexcept {
    bool changed = false;
    bool turned = false;
    for (std::size_t j = 0; j < kMaxJoints; ++j) {
      const double step = efforts[j] - efforts_[j];
      changed = changed || positions[j] != positions_[j] || step != 0;
      turned = turned || step * steps_[j] < -kLeastNoise * kLeastNoise;
    }
    takenAt_ = at;
    if (!changed) return;
    noise_ = at - changedAt_ > kLongestQuietSeconds ? 0 : noise_ + ((turned ? 1 : 0) - noise_) * kGain;
    steps_ = minus(efforts, efforts_);
    positions_ = positions;
    efforts_ = efforts;
    changedAt_ = at;
  }

  /// For how long the latest samples have been one and the same. Zero for a signal with no noise.
  [[nodiscard]] double seconds() const noexcept { return noise_ > kNoisyShare ? takenAt_ - changedAt_ : 0; }

 private:
  /// In newton metres. A simulator's rounding is no noise.
  static constexpr double kLeastNoise = 1e-4;
  /// A coarse sensor that flips between two counts now and then is no noise either.
  static constexpr double kLongestQuietSeconds = 0.025;
  static constexpr double kGain = 0.05;
  /// Smooth motion seldom turns an effort round, and noise does so in nearly every sample.
  static constexpr double kNoisyShare = 0.8;

  Joints positions_{};
  Joints efforts_{};
  Joints steps_{};
  /// The share of recent samples in which some effort turned round.
  double noise_ = 0;
  double takenAt_ = 0;
  double changedAt_ = 0;
};

}  // namespace pawl
