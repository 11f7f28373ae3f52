#include "follower.hpp"

namespace pawl {
namespace {

constexpr double kBandwidthRadPerS = 45;
/// The approach plans on this share of the acceleration limit, and leaves the rest for corrections.
constexpr double kApproachShare = 0.85;
/// The inverse is linear, so it is asked for no more than this at once.
constexpr double kLongestShiftShareOfReach = 0.15;
constexpr double kLongestTurnRadians = 0.5;

constexpr double kBoldnessAfterRefusal = 0.7;
constexpr double kLeastBoldness = 0.05;
constexpr double kBoldnessPerSecond = 2;

constexpr double kArrivedRadPerS = 1e-3;
constexpr double kGiveUpSeconds = 0.5;
constexpr double kFarMetres = 0.04;
constexpr double kFarRadians = 0.15;
constexpr double kProgressShareOfFar = 0.005;
constexpr double kStalledShareOfSpeed = 0.01;

}  // namespace

// Pole placement for a triple integrator whose jerk is held for one segment.
Follower::Gains::Gains(const Dynamics& dynamics) noexcept {
  const double bandwidth = std::min(kBandwidthRadPerS, 1 / dynamics.rampSeconds);
  const double p = 1 - std::exp(-bandwidth * kSegmentSeconds);
  const double position = p * p * p;
  const double velocity = 3 * p * p - position;
  const double acceleration = 3 * p - 1.5 * p * p + position / 3;
  velocityPerError = position / velocity / kSegmentSeconds;
  accelerationPerVelocity = velocity / acceleration / kSegmentSeconds;
  jerkPerAcceleration = acceleration / kSegmentSeconds;
}

Follower::Follower(const Settings& settings, const Chain& chain, Guard& guard) noexcept
    : chain_(chain), guard_(guard), dynamics_(settings), gains_(dynamics_), reach_(chain.reach()) {}

void Follower::restart(const Joints& q, double now) noexcept {
  trajectories_[current_].restart(now, {q, {}, {}});
  guard_.forgetCommanded();
  advance(now);
}

void Follower::advance(double now) noexcept {
  boldness_ = std::min(1.0, boldness_ + kBoldnessPerSecond * (now - now_));
  now_ = now;
  motion_ = trajectory().at(now);
  chain_.place(motion_.position, frames_);
  place_ = {motion_.position, chain_.tool(frames_)};
  guard_.noteCommand(motion_.position, frames_);
}

bool Follower::adoptPosture(Joints q) noexcept {
  constexpr int kRounds = 8;
  Frames frames;
  for (int round = 0; round < kRounds; ++round) {
    chain_.place(q, frames);
    const Pose tool = chain_.tool(frames);
    const Vec3 shift = place_.tool.position - tool.position;
    const Vec3 turn = turnBetween(tool.rotation, place_.tool.rotation);
    if (norm(shift) + norm(turn) < 1e-10) {
      restart(q, now_);
      return true;
    }
    q = plus(q, Inverse(chain_.jacobian(frames), reach_).solve(shift, turn), 1);
  }
  return false;
}

// The factors are the peaks of a quintic from rest to rest, over a unit of distance in a unit of time.
double Follower::glideSeconds(const Joints& q) const noexcept {
  const Joints way = minus(q, motion_.position);
  const double gap = largest(way);
  if (gap < 1e-9) return 0;
  const double speed = largest(guard_.slow(frames_, scaled(way, largest(dynamics_.velocity) / gap)));
  return std::max(
      {1.875 * gap / speed, std::sqrt(5.78 * gap / dynamics_.acceleration), std::cbrt(60 * gap / dynamics_.jerk)});
}

Follower::Aim Follower::aim(const Targets& targets, double time, const Joints& q, const Frames& frames,
                            const Pose& tool) const noexcept {
  // Reading the rows ahead by the filter's own delay cancels its lag.
  const double ahead = time + 1 / gains_.velocityPerError;
  Aim aim;
  Joints error;
  if (targets.cartesian()) {
    const Pose target = targets.poseAt(ahead);
    const Vec3 way = target.position - tool.position;
    const Vec3 shift = capped(way, kLongestShiftShareOfReach * reach_);
    const Vec3 turn = turnBetween(tool.rotation, target.rotation);
    const Inverse inverse(chain_.jacobian(frames), reach_);
    Joints least;
    Joints most;
    guard_.jointRoom(q, least, most);
    error = guard_.slide(q, frames, inverse.solveWithin(shift, capped(turn, kLongestTurnRadians), least, most));
    aim = {{}, norm(way), norm(shift - inverse.jacobian().linear * error), norm(turn)};
  } else {
    const Joints way = minus(targets.jointsAt(ahead), q);
    error = guard_.slide(q, frames, way);
    aim = {{}, largest(way), largest(minus(way, error)), 0};
  }
  error = scaled(error, guard_.leash().share(q, frames, error));

  // No faster than can be shed, after the filter's delay, within the error that is left.
  const double delay = 1 / gains_.accelerationPerVelocity + dynamics_.rampSeconds / 2;
  const double braking = kApproachShare * dynamics_.acceleration;
  const double stoppable = braking * (std::sqrt(delay * delay + 2 * largest(error) / braking) - delay);
  aim.velocity = guard_.slow(frames, capped(scaled(error, gains_.velocityPerError), stoppable));
  return aim;
}

Joints Follower::accelerationFor(const Motion& motion, const Joints& velocity) const noexcept {
  const Joints shortfall = minus(scaled(velocity, boldness_), motion.velocity);
  const Joints wanted = capped(scaled(shortfall, gains_.accelerationPerVelocity), dynamics_.acceleration);
  const Joints jerk = capped(scaled(minus(wanted, motion.acceleration), gains_.jerkPerAcceleration), dynamics_.jerk);
  return plus(motion.acceleration, jerk, kSegmentSeconds);
}

Trajectory& Follower::draft() noexcept {
  Trajectory& spare = trajectories_[1 - current_];
  spare.restart(now_, motion_);
  return spare;
}

bool Follower::submit(Trajectory& draft) noexcept {
  draft.brake(dynamics_);
  if (!guard_.admits(draft, frames_)) return false;
  current_ = 1 - current_;
  return true;
}

void Follower::drive(const Targets& targets, double horizon) noexcept {
  constexpr int kTries = 2;
  const auto pieces = static_cast<std::size_t>(
      std::clamp(std::ceil(horizon / kSegmentSeconds), 1.0, static_cast<double>(Trajectory::kMaxDrivenPieces)));
  const Aim first = aim(targets, now_, motion_.position, frames_, place_.tool);
  assess(targets, first);
  if (settled_) return;
  driven_ = true;

  for (int attempt = 0; attempt < kTries; ++attempt) {
    Trajectory& plan = draft();
    plan.extend(kSegmentSeconds, accelerationFor(motion_, first.velocity));
    for (std::size_t piece = 1; piece < pieces; ++piece) {
      const auto& [after, motion] = plan.last();
      Frames frames;
      chain_.place(motion.position, frames);
      const Aim next = aim(targets, now_ + after, motion.position, frames, chain_.tool(frames));
      plan.extend(kSegmentSeconds, accelerationFor(motion, next.velocity));
    }
    if (submit(plan)) return;
    boldness_ = std::max(boldness_ * kBoldnessAfterRefusal, kLeastBoldness);
  }
}

void Follower::brake() noexcept {
  driven_ = false;
  // If the guard refuses, the last trajectory stands: it brakes a little later, and is known to be safe.
  if (!trajectory().endedBy(now_)) submit(draft());
}

void Follower::assess(const Targets& targets, const Aim& aim) noexcept {
  const double far = targets.cartesian() ? kFarMetres : kFarRadians;
  const double speed = largest(motion_.velocity);
  const bool stalled = speed < kStalledShareOfSpeed * largest(dynamics_.velocity);
  gap_ = aim.gap;
  clamped_ = aim.denied > far || (stalled && aim.gap > far);

  const double remaining = aim.gap + aim.turn * kFarMetres / kFarRadians;
  const bool over = !targets.rowsToCome(now_);
  if (!over || remaining < nearest_ - kProgressShareOfFar * far) {
    nearest_ = remaining;
    nearestAt_ = now_;
  }
  const bool arrived = largest(aim.velocity) < kArrivedRadPerS && speed < 2 * kArrivedRadPerS;
  settled_ = over && (arrived || now_ - nearestAt_ > kGiveUpSeconds);
}

}  // namespace pawl
