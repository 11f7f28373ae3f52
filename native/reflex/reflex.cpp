#include "reflex.hpp"

namespace pawl {
namespace {

/// Each plan drives for this many sample periods before it brakes, so that jitter does not cause a stutter.
constexpr double kPeriodsAhead = 1.5;
constexpr double kLongestPeriodSeconds = 0.1;
constexpr double kPeriodMemory = 0.9;
constexpr double kNotFollowingSeconds = 0.1;
/// An idle arm that is farther than this from its last command has been moved by someone else.
constexpr double kMovedAwayRadians = 0.02;
constexpr double kMovedAwayMetres = 0.01;
/// A trajectory carries on without a lead-in only from a recent command, with an arm that is at it or has not stirred.
constexpr double kRecentSeconds = 10;
constexpr double kAtCommandRadians = 0.003;
constexpr double kUnstirredRadians = 0.002;
/// A joint setpoint would snap a nudged arm back. This is three counts of a hobby servo, which dips at each restart.
constexpr double kNudgedRadians = 0.005;
constexpr double kShortestLeadInSeconds = 0.3;
/// An arm that is farther from its last command than this covers is not being held there by its controller.
constexpr double kLongestLeadInSeconds = 2;
/// Room for noise above a force that is tolerated, as a share of the limit.
constexpr double kForcePlayShare = 0.1;
/// Kept free, so that the overflow itself can be reported.
constexpr std::size_t kSpareEvents = 8;

}  // namespace

Reflex::Reflex(const Settings& settings) noexcept
    : limits_(settings.limits),
      output_(settings.output),
      chain_(settings.chain),
      guard_(settings, chain_),
      follower_(settings, chain_, guard_),
      targets_(settings),
      wayBack_(settings),
      senses_(settings, chain_),
      gripper_(settings),
      contact_(settings.triggers.contactNewtons),
      spike_(settings.triggers.torqueSpikeNewtonMetres),
      watch_(settings.triggers) {}

void Reflex::step(const Sample& sample, double now, Command& command) noexcept {
  const double before = now_;
  setTime(now);
  sense(sample);
  if (engaged_) advance(before);
  serve();
  if (engaged_) checkArm();
  move();
  steppedAt_ = now_;
  write(engaged_, command);
  if (finished()) disengage();
}

void Reflex::tick(double now, Command& command) noexcept {
  const double before = now_;
  setTime(now);
  if (engaged_) advance(before);
  serve();
  write(beganBraking_, command);
  // A driver that comes back from a silence must not be sent the old command.
  if (finished() && senses_.stale(now_, false)) disengage();
}

void Reflex::setTime(double now) noexcept {
  if (std::isfinite(now) && now >= now_) {
    now_ = now;
  } else if (engaged_) {
    raise({FaultCode::JointsStale, "the clock went back by %.3g s", now_ - now});
  }
}

void Reflex::advance(double before) noexcept {
  follower_.advance(now_);
  // The arm has stopped meanwhile and the rows have run on, so to follow them now would be a lunge.
  if (now_ - before <= limits_.sampleAgeSeconds || output_.ignoresStalls) return;
  raise({FaultCode::JointsStale, "Pawl itself stood still for %.3g s, and the limit is %.3g s", now_ - before,
         limits_.sampleAgeSeconds});
}

void Reflex::sense(const Sample& sample) noexcept {
  const bool idle = !engaged_ && !latched_ && !gripper_.closed();
  const Tare tare = !everEngaged_ ? Tare::Afresh : idle ? Tare::IfSmall : Tare::Never;
  const bool taken = senses_.take(sample, now_, tare, engaged_);
  if (const auto& jumped = senses_.jumped(); jumped && (engaged_ || leased())) raise(*jumped);
  if (!taken) return;

  const Pose& tool = senses_.place().tool;
  if (const auto trigger = gripper_.observe(senses_.fingers(), -senses_.force().z, now_)) fire(*trigger);
  if (!engaged_) gripper_.yieldToHand(now_);
  if (contact_.crossed(senses_.outsideNewtons(), now_) && everEngaged_) fire(Trigger::Contact);
  if (spike_.crossed(senses_.spikeNewtonMetres(), now_) && everEngaged_) fire(Trigger::TorqueSpike);
  if (leadingIn()) watch_.excuse(now_);
  if (watch_.noProgress(tool, senses_.opening(), now_)) fire(Trigger::NoProgress);
  const bool carrying = gripper_.grip() == Grip::Holding || gripper_.grip() == Grip::Unknown;
  guard_.setHeld(carrying ? carriedRadius_ : 0, tool);
}

void Reflex::checkArm() noexcept {
  if (const auto outside = guard_.noteMeasured(senses_.place(), senses_.frames())) raise(*outside);

  const double force = senses_.outsideNewtons();
  toleratedNewtons_ = std::min(toleratedNewtons_, force + kForcePlayShare * limits_.forceNewtons);
  if (force > std::max(limits_.forceNewtons, toleratedNewtons_)) {
    raise({FaultCode::ForceLimit, "it is %.1f N, and the limit is %.1f N", force, limits_.forceNewtons});
  }

  const double trail = guard_.leash().lead(follower_.motion().position, follower_.frames());
  if (trail <= output_.followingTolerance || mustRestart_) followedAt_ = now_;
  // Only a later sample shows that the arm stayed behind. Without one, the way back would lead to an old place.
  if (now_ - followedAt_ < kNotFollowingSeconds || senses_.observedAt() <= followedAt_) return;
  const Joints errors = minus(follower_.motion().position, senses_.place().joints);
  const auto* worst =
      std::max_element(errors.begin(), errors.end(), [](double a, double b) { return std::abs(a) < std::abs(b); });
  const char* figures = output_.cartesian ? "the tool is %.3f m from its command, and the tolerance is %.3f m"
                                          : "{joint} is %.3f rad from its command, and the tolerance is %.3f rad";
  raise({FaultCode::NotFollowing, figures, trail, output_.followingTolerance,
         static_cast<std::size_t>(worst - errors.begin())});
}

void Reflex::serve() noexcept {
  // Bounded, so that a writer on another thread cannot keep the step here.
  for (std::size_t served = 0; served < kMaxRequests && requests_.front() != nullptr; ++served) {
    answer(*requests_.front());
    requests_.pop();
  }
  if (overflowed_) {
    overflowed_ = false;
    raise({FaultCode::QueueFull, "more than %g requests or %g events were waiting", kMaxRequests,
           kMaxEvents - kSpareEvents});
  }
  if (engaged_ || (leased() && senses_.ready())) {
    if (const auto stale = senses_.stale(now_, engaged_)) raise(*stale);
  }
  if (wayBack_.active() && senses_.stale(now_, false)) wayBack_.end(follower_);
  if (targets_.active() && !leased()) {
    const char* figures =
        std::isinf(leaseAt_.load()) ? "it was never taken" : "it was renewed %.3g s ago, and lasts %.3g s";
    if (targets_.rowsToCome(now_)) raise({FaultCode::LeaseExpired, figures, now_ - leaseAt_, limits_.leaseSeconds});
    hold();
  }
  if (watch_.budgetSpent(now_)) fire(Trigger::BudgetSpent);
}

void Reflex::answer(const Request& request) noexcept {
  Event event;
  event.kind = Event::Kind::Answer;
  event.ticket = request.ticket;
  switch (request.kind) {
    case Request::Kind::Follow:
      return accept(request.chunk);
    case Request::Kind::Hold:
      gripper_.keep();
      return hold();
    case Request::Kind::Raise:
      return raise({request.code}, request.ticket);
    case Request::Kind::ClearStop:
      return clearStop();
    case Request::Kind::Carry:
      carriedRadius_ = request.value;
      return;
    case Request::Kind::Watch:
      return watch_.start(request.value, now_);
    case Request::Kind::Judge:
      event.ruling = gate_.judge(request.look, now_, latched_);
      return emit(event);
    case Request::Kind::Plan:
      gate_.start(request.plan, now_);
      break;
    case Request::Kind::BeginAttempt:
      gate_.newEpoch(now_);
      break;
  }
  gripper_.keep();
  hold();
  event.ruling.pointer = gate_.pointer();
  event.ruling.epoch = gate_.epoch();
  emit(event);
}

void Reflex::accept(const Chunk& chunk) noexcept {
  if (latched_ || chunk.epoch != gate_.epoch()) return;
  std::optional<Fault> fault = senses_.stale(now_, true);
  const bool resting = atRest();
  if (!fault) fault = targets_.load(chunk, senses_.place(), now_, leadIn_);
  if (fault) {
    raise(*fault);
    return;
  }
  if (!engaged_) engage();
  if (output_.cartesian && resting && follower_.adoptPosture(senses_.place().joints)) restarted_ = true;
  depart();
}

void Reflex::engage() noexcept {
  const Joints& measured = senses_.place().joints;
  follower_.advance(now_);
  if (mustRestart_ || !mayCarryOn()) {
    // A trajectory's controller starts from its own desired state, which may still be the last command.
    if (!guard_.leash().bounded()) {
      const double glide = everEngaged_ ? follower_.glideSeconds(measured) : 0;
      leadIn_ = {now_, now_ + std::clamp(glide, kShortestLeadInSeconds, kLongestLeadInSeconds)};
    }
    follower_.restart(measured, now_);
    guard_.forgetMeasured();
    restarted_ = true;
  }
  if (!everEngaged_) tolerateForce();
  mustRestart_ = false;
  engaged_ = everEngaged_ = true;
  followedAt_ = now_;
}

bool Reflex::mayCarryOn() const noexcept {
  const Place& measured = senses_.place();
  const Place& commanded = follower_.place();
  if (output_.cartesian) {
    return norm(measured.tool.position - commanded.tool.position) <= kMovedAwayMetres &&
           norm(turnBetween(measured.tool.rotation, commanded.tool.rotation)) <= kMovedAwayRadians;
  }
  const double gap = largest(minus(measured.joints, commanded.joints));
  if (gap > kMovedAwayRadians) return false;
  const double stirred = largest(minus(measured.joints, leftJoints_));
  if (guard_.leash().bounded()) return gap <= kAtCommandRadians || stirred <= kNudgedRadians;
  return now_ - leftAt_ <= kRecentSeconds && (gap <= kAtCommandRadians || stirred <= kUnstirredRadians);
}

void Reflex::depart() noexcept {
  targets_.departFrom(follower_.place(), std::max(now_, leadIn_.until));
  follower_.expectProgress();
}

void Reflex::disengage() noexcept {
  engaged_ = false;
  leftAt_ = now_;
  leftJoints_ = senses_.place().joints;
  gripper_.lapse();
}

void Reflex::tolerateForce() noexcept {
  toleratedNewtons_ = senses_.outsideNewtons() + kForcePlayShare * limits_.forceNewtons;
}

void Reflex::clearStop() noexcept {
  if (!latched_) return;
  latched_ = false;
  mustRestart_ = true;
  clampedSeconds_ = 0;
  tolerateForce();
  guard_.forgetMeasured();
  gate_.newEpoch(now_);
  Event event;
  event.kind = Event::Kind::Cleared;
  emit(event);
}

void Reflex::move() noexcept {
  const double seconds = std::isfinite(steppedAt_) ? std::min(now_ - steppedAt_, kLongestPeriodSeconds) : 0;
  period_ = std::max(seconds, kPeriodMemory * period_ + (1 - kPeriodMemory) * seconds);
  const double ahead = kPeriodsAhead * period_;
  if (wayBack_.active()) wayBack_.drive(follower_, senses_.place(), now_, ahead);
  // A stop that is cleared while it still brakes runs to its end first.
  if (engaged_ && mustRestart_ && ended()) {
    disengage();
    if (!targets_.active()) return;
    engage();
    depart();
  }
  // A lead-in that a tick began counts from its first command.
  if (restarted_ && leadIn_.until > steppedAt_ && leadIn_.from < now_) {
    leadIn_ = {now_, now_ + leadIn_.until - leadIn_.from};
    depart();
  }

  if (leased()) gripper_.settle(now_);
  const bool driving = targets_.active() && !mustRestart_ && !leadingIn();
  if (driving) {
    if (const auto opening = targets_.takeOpening(now_)) gripper_.command(*opening, targets_, now_);
    follower_.drive(targets_, ahead);
    if (follower_.settled()) hold();
  }
  if (engaged_) senses_.noteAcceleration(largest(follower_.motion().acceleration));

  clampedSeconds_ = std::max(clampedSeconds_ + (driving && follower_.clamped() ? seconds : -seconds), 0.0);
  if (clampedSeconds_ > limits_.clampingSeconds) {
    const char* figures = targets_.cartesian() ? "the tool is %.3f m short of its target after %.3g s"
                                               : "a joint is %.3f rad short of its target after %.3g s";
    raise({FaultCode::SustainedClamping, figures, follower_.gap(), limits_.clampingSeconds});
  }
}

void Reflex::write(bool send, Command& command) noexcept {
  beganBraking_ = false;
  command.send = send;
  if (!send) return;
  command.restarted = restarted_;
  restarted_ = false;
  command.at = now_;
  command.openingMetres = gripper_.commanded();
  command.tool = follower_.place().tool;
  command.motion = follower_.motion();
  follower_.trajectory().writeTail(now_, command);
  if (leadingIn()) command.tail[0].afterSeconds = std::max(leadIn_.until - now_, kSegmentSeconds);
}

void Reflex::hold() noexcept {
  targets_.clear();
  if (!engaged_ || !follower_.driven() || wayBack_.active()) return;
  follower_.brake();
  beganBraking_ = true;
}

void Reflex::raise(const Fault& fault, std::uint32_t ticket) noexcept {
  // The cause of a stop usually persists; only what comes from outside is still news.
  if (latched_ && ticket == 0) return;
  Event event;
  event.kind = Event::Kind::Fault;
  event.ticket = ticket;
  event.fault = fault;
  event.latched = !latched_ && rowOf(fault.code).response == Response::Stop;
  if (event.latched) {
    latched_ = true;
    watch_.end();
  }
  gripper_.keep();
  hold();
  const bool blocked = fault.code == FaultCode::NotFollowing || fault.code == FaultCode::ForceLimit ||
                       fault.code == FaultCode::RobotStopped || fault.code == FaultCode::EmergencyStop;
  if (event.latched && blocked && engaged_ && !leadingIn() && !wayBack_.active()) wayBack_.begin(senses_.place());
  emit(event);
}

void Reflex::fire(Trigger trigger) noexcept {
  Event event;
  event.trigger = trigger;
  emit(event);
}

void Reflex::emit(Event event) noexcept {
  if (events_.room() <= (event.latched ? 0 : kSpareEvents)) {
    overflowed_ = true;
    return;
  }
  event.at = now_;
  *events_.back() = event;
  events_.push();
}

std::optional<Event> Reflex::nextEvent() noexcept {
  if (!hasEvents()) return std::nullopt;
  const Event event = *events_.front();
  events_.pop();
  return event;
}

double Reflex::alteredMetres() const noexcept {
  if (!targets_.active() || leadingIn() || mustRestart_) return 0;
  const Pose wanted = targets_.cartesian() ? targets_.poseAt(now_) : chain_.toolAt(targets_.jointsAt(now_));
  return norm(wanted.position - follower_.place().tool.position);
}

std::optional<Body> Reflex::body() const noexcept {
  if (!senses_.ready()) return std::nullopt;
  const Place& place = senses_.place();
  const auto isChunk = [](const Request& request) { return request.kind == Request::Kind::Follow; };
  const bool resting = (!everEngaged_ || atRest()) && !requests_.any(isChunk);
  return Body{senses_.observedAt(), place.joints,    place.tool,      senses_.opening(),
              gripper_.closed(),    gripper_.grip(), senses_.force(), resting};
}

}  // namespace pawl
