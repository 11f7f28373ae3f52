#pragma once

#include "messages.hpp"
#include "settings.hpp"

namespace pawl {

/// Joint motion in pieces of constant jerk. Once `brake` has ended it, it stays at its last point for ever.
class Trajectory {
 public:
  /// Leaves room for the first point and for the three pieces of braking.
  static constexpr std::size_t kMaxDrivenPieces = kMaxTailPoints - 4;

  void restart(double now, const Motion& motion) noexcept;
  /// Adds a piece at whose end the joints have this acceleration.
  void extend(double seconds, const Joints& acceleration) noexcept;
  /// Adds the pieces that come to rest. All joints share their timing, so a straight motion brakes straight.
  void brake(const Dynamics& dynamics) noexcept;

  [[nodiscard]] Motion at(double now) const noexcept;
  /// The state `seconds` into the piece that starts at point `index`.
  [[nodiscard]] Motion within(std::size_t index, double seconds) const noexcept;
  [[nodiscard]] bool endedBy(double now) const noexcept { return now - startAt_ >= last().afterSeconds; }
  void writeTail(double now, Command& command) const noexcept;

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] const TimedPoint& operator[](std::size_t index) const noexcept { return points_[index]; }
  [[nodiscard]] const TimedPoint& last() const noexcept { return points_[size_ - 1]; }

  void remember(Memory& memory);

 private:
  double startAt_ = 0;
  std::array<TimedPoint, kMaxTailPoints> points_{};
  std::size_t size_ = 1;
};

}  // namespace pawl
