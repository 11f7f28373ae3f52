#include "senses.hpp"

#include "inverse.hpp"

namespace pawl {
namespace {

constexpr double kFullTurn = 6.283185307179586;
/// Stamps jitter, so a joint may seem this much faster than it can be.
constexpr double kSpeedSlack = 1.5;
/// Each jump adds one and each good sample forgives a little, so two in a row or a steady trickle pass the limit.
constexpr double kMaxSuspicion = 1.95;
constexpr double kForgiveness = 0.1;
/// Grippers report as slowly as 10 Hz.
constexpr double kSignalLifeSeconds = 1;

// Time constants of first-order filters.
constexpr double kWrenchSeconds = 0.015;
constexpr double kEffortSeconds = 0.03;
constexpr double kTareSeconds = 0.1;
constexpr double kUsualTorqueSeconds = 0.5;
constexpr double kAccelerationSeconds = 0.2;
/// An arm at work is folded, and has about this share of its stretched inertia.
constexpr double kFoldedShare = 0.6;

/// The share of a new reading that a filter takes; all of the first.
double gain(double elapsed, double memory) noexcept { return 1 - memory / (elapsed + memory); }

}  // namespace

Senses::Senses(const Settings& settings, const Chain& chain) noexcept
    : chain_(chain),
      limits_(settings.limits),
      output_(settings.output),
      smallNewtons_(settings.triggers.contactNewtons / 2),
      freeHand_{0, 0, settings.freeHandNewtons},
      largestBiasNewtons_(std::min(settings.triggers.contactNewtons, settings.limits.forceNewtons / 2)),
      reach_(chain.reach()),
      inertia_(scaled(chain.stretchedInertia(), kFoldedShare)) {}

bool Senses::take(const Sample& sample, double now, Tare tare, bool unwrap) noexcept {
  jumped_.reset();
  // A stamp from the future would make every later sample look late.
  const double at = std::min(sample.observedAt, now);
  if (!std::isfinite(at) || at < observedAt_) return false;
  Joints q{};
  Joints unwrapped{};
  for (std::size_t j = 0; j < chain_.size(); ++j) {
    q[j] = unwrapped[j] = sample.positions[j];
    // Some drivers wrap a continuous joint to one turn.
    if (ready() && std::isinf(chain_.joint(j).upper))
      unwrapped[j] -= kFullTurn * std::round((q[j] - place_.joints[j]) / kFullTurn);
  }
  const double seconds = at - observedAt_;
  if (ready() ? !plausible(unwrapped, seconds) : !isFinite(q)) return false;
  if (unwrap) q = unwrapped;

  observedAt_ = at;
  chain_.place(q, frames_);
  Pose tool = chain_.tool(frames_);
  // Policies see the quaternion, so its sign must not flip between two observations.
  const Quaternion& turn = tool.rotation;
  const bool flipped = turn.w * place_.tool.rotation.w + dot(turn.v, place_.tool.rotation.v) < 0;
  if (flipped && std::isfinite(seconds)) tool.rotation = {-turn.w, turn.v * -1};
  place_ = {q, tool};
  if (output_.opening && std::isfinite(sample.openingMetres)) {
    opening_ = sample.openingMetres;
    openingAt_ = at;
    openingAge_ = sample.openingAgeSeconds > 0 ? std::min(sample.openingAgeSeconds, kSignalLifeSeconds) : 0;
  }
  gripEffort_ = sample.gripEffort;
  gripDetected_ = sample.gripDetected;
  takeLoad(sample, seconds, tare);
  return true;
}

bool Senses::plausible(const Joints& q, double seconds) noexcept {
  for (std::size_t j = 0; j < chain_.size(); ++j) {
    const double stated = chain_.joint(j).maxVelocity;
    const double speed = std::isfinite(stated) ? stated : limits_.jointVelocityRadPerS;
    const double limit = limits_.sampleJumpRadians + kSpeedSlack * speed * seconds;
    const double moved = std::abs(q[j] - place_.joints[j]);
    if (moved <= limit) continue;
    suspicion_ = std::min(suspicion_ + 1, 1 + kMaxSuspicion);
    if (suspicion_ > kMaxSuspicion) {
      const char* figures = std::isfinite(moved) ? "{joint} moved %.3g rad between samples, and the limit is %.3g rad"
                                                 : "{joint} is not a finite number";
      jumped_ = Fault{FaultCode::JointsJumped, figures, moved, limit, j};
    }
    // The limit grows with time, so a lasting offset is believed in the end, after it has stopped the arm.
    return false;
  }
  suspicion_ = std::max(suspicion_ - kForgiveness, 0.0);
  return true;
}

void Senses::takeLoad(const Sample& sample, double seconds, Tare tare) noexcept {
  acceleration_ *= 1 - gain(seconds, kAccelerationSeconds);
  Vec3 load{kNotMeasured, 0, 0};
  if (output_.effort) {
    Joints excess = chain_.gravity(frames_);
    for (std::size_t j = 0; j < chain_.size(); ++j) excess[j] = sample.efforts[j] - excess[j];
    if (std::isfinite(1e6 * largest(excess)) && isFinite(excess)) {
      Joints efforts{};
      std::copy_n(sample.efforts.begin(), chain_.size(), efforts.begin());
      repeats_.take(place_.joints, efforts, observedAt_);
      const double since = observedAt_ - torqueAt_;
      torque_ = plus(torque_, minus(excess, torque_), gain(since, kEffortSeconds));
      usualTorque_ = plus(usualTorque_, minus(excess, usualTorque_), gain(since, kUsualTorqueSeconds));
      torqueAt_ = observedAt_;
      if (output_.wrench == WrenchFrame::None) {
        // The force that best explains the torques; the joints push back against it.
        const Columns linear = chain_.jacobian(frames_).linear;
        load = dampedGramInverse(linear, 0.05 * reach_) * (linear * excess) * -1;
      }
    }
  }
  if (output_.wrench == WrenchFrame::Base) load = sample.force;
  // Turned before the tare, because the hand's weight is constant in the base frame only.
  if (output_.wrench == WrenchFrame::Tool) load = toMatrix(place_.tool.rotation) * sample.force;
  if (!isFinite(load)) return;

  const double since = observedAt_ - loadAt_;
  load_ = load_ + (load - load_) * gain(since, output_.wrench == WrenchFrame::None ? kEffortSeconds : kWrenchSeconds);
  // More than a bias is something that the arm presses on.
  const bool free = norm(load_ - freeHand_) <= largestBiasNewtons_;
  const bool drifted = tare == Tare::IfSmall && free && norm(load_ - zero_) < smallNewtons_;
  if (std::isinf(since) || tare == Tare::Afresh || drifted) {
    zero_ = zero_ + ((free ? load_ : freeHand_) - zero_) * gain(since, kTareSeconds);
  }
  loadAt_ = observedAt_;
}

std::optional<Fault> Senses::stale(double now, bool toMove) const noexcept {
  const double limit = limits_.sampleAgeSeconds;
  if (!ready()) return Fault{FaultCode::JointsStale, "no whole joint sample has arrived"};
  if (now - observedAt_ > limit) {
    return Fault{FaultCode::JointsStale, "the last joint sample is %.3g s old, and the limit is %.3g s",
                 now - observedAt_, limit};
  }
  if (const double repeated = repeats_.seconds(); repeated > limit) {
    return Fault{FaultCode::JointsStale, "its driver has repeated one sample for %.3g s, and the limit is %.3g s",
                 repeated, limit};
  }
  if (toMove && std::isfinite(limits_.forceNewtons) && observedAt_ - loadAt_ > limit) {
    return Fault{FaultCode::JointsStale, "the force limit has had no wrench or effort for over %.3g s", limit};
  }
  return std::nullopt;
}

bool Senses::fresh(double at) const noexcept { return observedAt_ - at <= kSignalLifeSeconds; }

double Senses::opening() const noexcept { return fresh(openingAt_) ? opening_ : kNotMeasured; }

Vec3 Senses::force() const noexcept {
  return fresh(loadAt_) ? load_ - zero_ : Vec3{kNotMeasured, kNotMeasured, kNotMeasured};
}

double Senses::outsideNewtons() const noexcept {
  if (!fresh(loadAt_)) return 0;
  const double own = output_.wrench == WrenchFrame::None ? acceleration_ * largest(inertia_) / (reach_ / 2) : 0;
  return std::max(norm(load_ - zero_) - own, 0.0);
}

double Senses::spikeNewtonMetres() const noexcept {
  double most = 0;
  if (!fresh(torqueAt_)) return most;
  for (std::size_t j = 0; j < chain_.size(); ++j) {
    most = std::max(most, std::abs(torque_[j] - usualTorque_[j]) - inertia_[j] * acceleration_);
  }
  return most;
}

}  // namespace pawl
