#include "guard.hpp"

namespace pawl {
namespace {

// Reshaping aims this far inside each limit, so that the check seldom has to refuse.
constexpr double kMarginMetres = 0.001;
constexpr double kMarginRadians = 0.002;
constexpr double kJointSpeedAim = 0.95;
constexpr double kPartSpeedAim = 0.92;

// The check samples the parts' paths, and keeps this much in hand for what lies between two samples.
constexpr double kBulgeMetres = 0.0003;
constexpr double kPartSpeedChecked = 0.98;
constexpr double kCoarsestSeconds = 0.04;
/// A part's acceleration is taken to be at most that of all joints acting on this many reaches between them.
constexpr double kReachesOfLeverage = 2.5;

// A measured arm trails and flexes, so it may be this far outside.
constexpr double kMeasuredPlayMetres = 0.03;
constexpr double kMeasuredPlayRadians = 0.03;

/// A carried thing's radius overstates its height, and it must be possible to set it down.
constexpr double kHeldDepthShare = 0.5;
constexpr double kSetDownMetres = 0.005;
constexpr int kSlideRounds = 6;

// A controller joins its own state to a resting point with a quintic. For a unit of speed and of time, these are the
// least distance for which that does not turn back, and its peak acceleration and jerk over any shorter one.
constexpr double kBrakingDistance = 0.4;
constexpr double kBrakingAcceleration = 3.95;
constexpr double kBrakingJerk = 36;
constexpr double kShortestBrakingSeconds = 0.3;
constexpr double kLongestBrakingSeconds = 2;
constexpr double kShareAfterRefusal = 0.8;
constexpr int kBrakingTries = 16;

double finestSeconds(const Dynamics& dynamics, const Chain& chain) noexcept {
  const double acceleration = kReachesOfLeverage * chain.reach() * dynamics.acceleration;
  return std::min(kSegmentSeconds, std::sqrt(8 * kBulgeMetres / acceleration));
}

}  // namespace

// Between two samples a part could cut a box's corner by half of its travel, so the boxes grow by that much.
Guard::Guard(const Settings& settings, const Chain& chain) noexcept
    : chain_(chain),
      dynamics_(settings),
      finestSeconds_(finestSeconds(dynamics_, chain)),
      fence_(settings, chain, dynamics_.toolSpeed * finestSeconds_ / 2),
      leash_(settings.output, chain) {
  forgetCommanded();
  forgetMeasured();
}

void Guard::setHeld(double radius, const Pose& tool) noexcept {
  if (radius == heldRadius_) return;
  heldRadius_ = radius;
  // What was just picked up reaches no lower than the table.
  const double height = tool.position.z - fence_.floorHeight() - kSetDownMetres;
  fence_.setHeld(radius, std::clamp(height, 0.0, kHeldDepthShare * radius));
  commanded_.releasePart(kHeld);
  measured_.releasePart(kHeld);
}

void Guard::noteCommand(const Joints& q, const Frames& frames) noexcept {
  Clearances clearances;
  fence_.measure(fence_.centres(frames), clearances);
  commanded_.tighten(chain_, q, kMarginRadians);
  commanded_.tighten(fence_, clearances, kMarginMetres);
  for (std::size_t boundary = 0; boundary < fence_.size(); ++boundary) {
    for (std::size_t part = 0; part < kParts; ++part) {
      // A part that is already nearer than is demanded must still be able to leave.
      const double usual = commanded_.least[boundary][part] + kBulgeMetres;
      demanded_[boundary][part] = std::min(usual, clearances[boundary][part] - 1e-12);
    }
  }
  spareAtStart_ = spare(clearances);
}

std::optional<Fault> Guard::noteMeasured(const Place& measured, const Frames& frames) noexcept {
  leash_.tieTo(measured);
  Clearances clearances;
  fence_.measure(fence_.centres(frames), clearances);
  measured_.tighten(chain_, measured.joints, 0);
  measured_.tighten(fence_, clearances, 0);
  for (std::size_t j = 0; j < chain_.size(); ++j) {
    const double q = measured.joints[j];
    const double bound = std::clamp(q, measured_.lower[j], measured_.upper[j]);
    if (std::abs(q - bound) <= kMeasuredPlayRadians) continue;
    return Fault{FaultCode::OutsideLimits, "{joint} is at %.3f rad, and its limit is %.3f rad", q, bound, j};
  }
  for (std::size_t boundary = 0; boundary < fence_.size(); ++boundary) {
    for (std::size_t part = 0; part < kParts; ++part) {
      const double clearance = clearances[boundary][part];
      if (clearance >= measured_.least[boundary][part] - kMeasuredPlayMetres) continue;
      const char* figures = boundary == kFloor  ? "{part} is %.3f m below the table or the workspace's floor"
                            : boundary < kSides ? "{part} is %.3f m outside the workspace"
                                                : "{part} is %.3f m inside a keep-out box";
      return Fault{FaultCode::OutsideLimits, figures, -clearance, 0, part};
    }
  }
  return std::nullopt;
}

void Guard::jointRoom(const Joints& q, Joints& least, Joints& most) const noexcept {
  for (std::size_t j = 0; j < kMaxJoints; ++j) {
    least[j] = commanded_.lower[j] + kMarginRadians - q[j];
    most[j] = std::max(commanded_.upper[j] - kMarginRadians - q[j], least[j]);
  }
}

Joints Guard::slide(const Joints& q, const Frames& frames, Joints motion) const noexcept {
  Joints least;
  Joints most;
  jointRoom(q, least, most);
  const Centres centres = fence_.centres(frames);
  Clearances clearances;
  fence_.measure(centres, clearances);
  std::optional<Inverse> inverse;

  for (int round = 0;; ++round) {
    for (std::size_t j = 0; j < kMaxJoints; ++j) motion[j] = std::clamp(motion[j], least[j], most[j]);
    const Centres shifts = fence_.velocities(frames, centres, motion);
    double overrun = 1e-6;
    double share = 1;
    std::size_t worst = kParts;
    Vec3 inward;
    for (std::size_t part = 0; part < kParts; ++part) {
      const double travel = norm(shifts[part]);
      for (std::size_t boundary = 0; boundary < fence_.size(); ++boundary) {
        const double room = clearances[boundary][part] - commanded_.least[boundary][part] - kMarginMetres;
        if (room >= travel) continue;
        const Vec3 normal = fence_.normal(boundary, centres[part]);
        const double approach = -dot(normal, shifts[part]);
        const double usable = std::max(room + kMarginMetres / 2, 0.0);
        if (approach > usable) share = std::min(share, usable / approach);
        if (approach - room <= overrun) continue;
        overrun = approach - room;
        worst = part;
        inward = normal;
      }
    }
    if (worst == kParts) return motion;
    // Wedged between boundaries: go only as far as there is room.
    if (round == kSlideRounds) return scaled(motion, share);

    // Shifting the tool without turning it keeps a grasp's angle; a part that does not go with it takes the least
    // motion.
    if (!inverse) inverse.emplace(chain_.jacobian(frames), chain_.reach());
    const Columns columns = chain_.columns(frames, fence_.attachment(worst));
    Joints away = inverse->solve(inward, {});
    if (worst == kElbow || dot(inward, columns * away) < 0.5) away = project(columns, inward);
    motion = plus(motion, away, overrun / (dot(inward, columns * away) + 1e-4));
  }
}

double Guard::fastestPart(const Frames& frames, const Centres& centres, const Joints& rates) const noexcept {
  double most = 0;
  for (const Vec3& velocity : fence_.velocities(frames, centres, rates)) most = std::max(most, dot(velocity, velocity));
  return std::sqrt(most);
}

Joints Guard::slow(const Frames& frames, const Joints& velocity) const noexcept {
  double excess = fastestPart(frames, fence_.centres(frames), velocity) / (kPartSpeedAim * dynamics_.toolSpeed);
  for (std::size_t j = 0; j < kMaxJoints; ++j) {
    excess = std::max(excess, std::abs(velocity[j]) / (kJointSpeedAim * dynamics_.velocity[j]));
  }
  return excess > 1 ? scaled(velocity, 1 / excess) : velocity;
}

double Guard::spare(const Clearances& clearances) const noexcept {
  double least = kInfinity;
  for (std::size_t boundary = 0; boundary < fence_.size(); ++boundary) {
    for (std::size_t part = 0; part < kParts; ++part) {
      least = std::min(least, clearances[boundary][part] - demanded_[boundary][part]);
    }
  }
  return least;
}

// A polynomial stays between its Bézier control points, so these few values bound the whole of each piece.
// Every comparison is one that NaN fails.
bool Guard::jointsAdmit(const Trajectory& trajectory) const noexcept {
  constexpr double kRounding = 1 + 1e-9;
  for (std::size_t index = 1; index < trajectory.size(); ++index) {
    const Motion& from = trajectory[index - 1].motion;
    const Motion& to = trajectory[index].motion;
    const double seconds = trajectory[index].afterSeconds - trajectory[index - 1].afterSeconds;
    const double third = seconds / 3;
    for (std::size_t j = 0; j < chain_.size(); ++j) {
      const auto inRange = [&](double q) { return q >= commanded_.lower[j] && q <= commanded_.upper[j]; };
      const auto inSpeed = [&](double v) { return std::abs(v) <= dynamics_.velocity[j]; };
      const bool kept = inRange(from.position[j] + from.velocity[j] * third) &&
                        inRange(to.position[j] - to.velocity[j] * third) && inRange(to.position[j]) &&
                        inSpeed(from.velocity[j] + from.acceleration[j] * seconds / 2) && inSpeed(to.velocity[j]) &&
                        std::abs(to.acceleration[j]) <= dynamics_.acceleration * kRounding &&
                        std::abs(to.acceleration[j] - from.acceleration[j]) <= dynamics_.jerk * seconds * kRounding;
      if (!kept) return false;
    }
  }
  return true;
}

bool Guard::admits(const Trajectory& trajectory, const Frames& start) const noexcept {
  if (!jointsAdmit(trajectory)) return false;
  const double maxSpeed = kPartSpeedChecked * dynamics_.toolSpeed;
  const double maxLead =
      leash_.bounded() ? std::max(leash_.maxLead(), leash_.lead(trajectory[0].motion.position, start)) : 0;
  Frames frames = start;
  Centres centres = fence_.centres(frames);
  Clearances clearances;
  double room = spareAtStart_;

  for (std::size_t index = 0; index + 1 < trajectory.size(); ++index) {
    const double seconds = trajectory[index + 1].afterSeconds - trajectory[index].afterSeconds;
    Motion motion = trajectory[index].motion;
    for (double done = 0; done < seconds - 1e-9;) {
      // No part can cross a boundary sooner than its spare room takes at full speed.
      const double stride =
          std::min(std::clamp(room / dynamics_.toolSpeed, finestSeconds_, kCoarsestSeconds), seconds - done);
      if (fastestPart(frames, centres, plus(motion.velocity, motion.acceleration, stride / 2)) > maxSpeed) return false;
      done += stride;
      motion = trajectory.within(index, done);
      chain_.place(motion.position, frames);
      centres = fence_.centres(frames);
      fence_.measure(centres, clearances);
      room = spare(clearances);
      if (room < 0 || fastestPart(frames, centres, motion.velocity) > maxSpeed) return false;
      if (leash_.bounded() && leash_.lead(motion.position, frames) > maxLead) return false;
    }
  }
  return true;
}

Rest Guard::restFrom(const Place& measured, const Frames& frames, const Joints& rates) const noexcept {
  const Joints& q = measured.joints;
  const double speed = isFinite(rates) ? largest(rates) : 0;
  const double seconds = std::clamp(
      std::max(kBrakingAcceleration * speed / dynamics_.acceleration, std::sqrt(kBrakingJerk * speed / dynamics_.jerk)),
      kShortestBrakingSeconds, kLongestBrakingSeconds);
  // A copy, so that asking changes nothing that a replay depends on.
  Guard guard = *this;
  guard.forgetCommanded();
  guard.noteCommand(q, frames);
  guard.leash_.tieTo(measured);

  Joints way = scaled(rates, kBrakingDistance * seconds);
  for (int attempt = 0; speed > 0 && attempt < kBrakingTries; ++attempt) {
    // The quintic's own line from rest to rest, with a higher peak of speed and acceleration.
    Trajectory glide;
    glide.restart(0, {q, {}, {}});
    for (const double peak : {8.0, 0.0, -8.0, 0.0}) glide.extend(seconds / 4, scaled(way, peak / (seconds * seconds)));
    if (guard.admits(glide, frames)) return {plus(q, way, 1), seconds};
    way = scaled(way, kShareAfterRefusal);
  }
  return {q, seconds};
}

}  // namespace pawl
