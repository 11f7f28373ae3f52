#include "trajectory.hpp"

namespace pawl {
namespace {

/// Controllers want strictly increasing times, in whole nanoseconds.
constexpr double kShortestPieceSeconds = 1e-4;
constexpr double kRestingPointSeconds = 0.05;

/// `seconds` on from `from`, with the acceleration changing evenly to `acceleration`.
Motion integrate(const Motion& from, const Joints& acceleration, double seconds) noexcept {
  Motion to{{}, {}, acceleration};
  for (std::size_t j = 0; j < kMaxJoints; ++j) {
    const double a = from.acceleration[j];
    to.position[j] = from.position[j] + seconds * (from.velocity[j] + seconds * (2 * a + acceleration[j]) * (1.0 / 6));
    to.velocity[j] = from.velocity[j] + seconds * (a + acceleration[j]) / 2;
  }
  return to;
}

}  // namespace

void Trajectory::restart(double now, const Motion& motion) noexcept {
  startAt_ = now;
  points_[0] = {0, motion};
  size_ = 1;
}

void Trajectory::extend(double seconds, const Joints& acceleration) noexcept {
  points_[size_] = {last().afterSeconds + seconds, integrate(last().motion, acceleration, seconds)};
  ++size_;
}

void Trajectory::brake(const Dynamics& dynamics) noexcept {
  const double ramp = dynamics.rampSeconds;
  const Joints toShed = plus(last().motion.velocity, last().motion.acceleration, ramp / 2);
  const double needed = largest(toShed) / dynamics.acceleration - ramp;
  const double steady = needed > 0 ? std::max(needed, kShortestPieceSeconds) : 0;
  const Joints deceleration = scaled(toShed, -1 / (ramp + steady));
  extend(ramp, deceleration);
  if (steady > 0) extend(steady, deceleration);
  extend(ramp, {});
  points_[size_ - 1].motion.velocity = {};
}

Motion Trajectory::within(std::size_t index, double seconds) const noexcept {
  const TimedPoint& from = points_[index];
  const TimedPoint& to = points_[index + 1];
  const Joints change = minus(to.motion.acceleration, from.motion.acceleration);
  const double share = seconds / (to.afterSeconds - from.afterSeconds);
  return integrate(from.motion, plus(from.motion.acceleration, change, share), seconds);
}

Motion Trajectory::at(double now) const noexcept {
  const double seconds = now - startAt_;
  for (std::size_t index = 0; index + 1 < size_; ++index) {
    if (seconds < points_[index + 1].afterSeconds) return within(index, seconds - points_[index].afterSeconds);
  }
  return last().motion;
}

void Trajectory::writeTail(double now, Command& command) const noexcept {
  command.tailLength = 0;
  for (std::size_t index = 1; index < size_; ++index) {
    const double after = points_[index].afterSeconds - (now - startAt_);
    if (after >= kShortestPieceSeconds) command.tail[command.tailLength++] = {after, points_[index].motion};
  }
  if (command.tailLength == 0) command.tail[command.tailLength++] = {kRestingPointSeconds, last().motion};
}

}  // namespace pawl
