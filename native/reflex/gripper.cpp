#include "gripper.hpp"

namespace pawl {
namespace {

/// Well above a sensor's noise.
constexpr double kStillMetres = 0.00075;
constexpr double kMovedMetres = 0.002;
constexpr double kClearMetres = 0.005;
/// As `WIDE_OPEN_SHARE` in src/core/reflex.ts.
constexpr double kWideOpenShare = 0.9;
/// As in src/robot/grippers: fingers wider than this have not closed on anything, and a goal has this long.
constexpr double kUntouchedShare = 0.97;
constexpr double kGoalSeconds = 5;
/// A cube that turns from its diagonal to its side keeps 0.71 of its width, and has not slipped.
constexpr double kSlippedShare = 0.65;
/// A weight must last longer than the arm's own accelerations to be a payload.
constexpr double kPayloadSeconds = 0.4;
constexpr double kLostShare = 0.4;

}  // namespace

Gripper::Gripper(const Settings& settings) noexcept
    : settings_(settings.gripper), payloadNewtons_(settings.triggers.payloadNewtons), steady_(settings) {}

void Gripper::enter(Phase phase, double now) noexcept {
  phase_ = phase;
  phaseAt_ = stillSince_ = lightAt_ = touchSince_ = now;
  touched_ = false;
  phaseCommand_ = commanded_;
  widest_ = -kInfinity;
  narrowest_ = kInfinity;
  payload_ = 0;
}

void Gripper::command(double openingMetres, const Targets& targets, double now) noexcept {
  const double metres = std::clamp(openingMetres, 0.0, settings_.maxOpeningMetres);
  const double half = settings_.maxOpeningMetres / 2;
  const bool letsGo = steady_.on() && closed_ && metres >= half;
  const auto goal =
      letsGo ? steady_.letGo(metres, targets.wideShare(half, steady_.aheadSeconds()), now) : steady_.wish(metres, now);
  if (goal) send(*goal, now);
}

void Gripper::settle(double now) noexcept {
  if (const auto goal = steady_.settle(now)) send(*goal, now);
}

void Gripper::send(double openingMetres, double now) noexcept {
  commanded_ = openingMetres;
  const bool closed = commanded_ < settings_.maxOpeningMetres / 2;
  // A command that closes by degrees may yet meet something.
  const bool tighter = (phase_ == Phase::Empty || phase_ == Phase::Closing) &&
                       commanded_ < phaseCommand_ - kMovedMetres && opening_ > commanded_ + settings_.emptyBelowMetres;
  if (closed != closed_ || tighter) enter(closed ? Phase::Closing : Phase::Opening, now);
  closed_ = closed;
  current_ = true;
}

void Gripper::yieldToHand(double now) noexcept {
  const bool opened = opening_ > kWideOpenShare * settings_.maxOpeningMetres && opening_ > narrowest_ + kClearMetres;
  if (!closed_ || !opened) return;
  closed_ = false;
  commanded_ = settings_.maxOpeningMetres;
  enter(Phase::Open, now);
}

Grip Gripper::grip() const noexcept {
  if (closed_ && std::isnan(opening_)) {
    return phase_ != Phase::Closing && touch_ == Touch::Nothing ? Grip::Empty : Grip::Unknown;
  }
  switch (phase_) {
    case Phase::Open:
      return Grip::Open;
    case Phase::Holding:
      // Where the gripper's own word and the gap disagree, neither is believed.
      return touch_ == Touch::Nothing ? Grip::Unknown : Grip::Holding;
    case Phase::Empty:
      return touch_ == Touch::Something || touched_ ? Grip::Unknown : Grip::Empty;
    default:
      return Grip::Moving;
  }
}

std::optional<Trigger> Gripper::observe(const Fingers& fingers, double weight, double now) noexcept {
  const double opening = fingers.opening;
  opening_ = opening;
  const double detected = settings_.detects ? fingers.detected : kNotMeasured;
  const bool presses = detected > 0 || fingers.effort >= settings_.holdingEffort;
  const Touch touch = presses ? Touch::Something : detected == 0 ? Touch::Nothing : Touch::Unsaid;
  if (presses != (touch_ == Touch::Something)) touchSince_ = now;
  touch_ = touch;
  if (std::isnan(opening)) return guess(weight, now);
  // A gripper that takes goals may finish opening first, and its time to start counts from then.
  if (steady_.on() && phase_ == Phase::Closing && opening > narrowest_ + kMovedMetres) enter(Phase::Closing, now);
  widest_ = std::max(widest_, opening);
  narrowest_ = std::min(narrowest_, opening);
  // A reading that is only repeated, between two of a slow gripper's, shows no stillness.
  const double readAt = now - fingers.ageSeconds;
  if (std::abs(opening - stillOpening_) > kStillMetres) {
    stillOpening_ = opening;
    stillSince_ = readAt;
  }
  return feel(now, readAt);
}

bool Gripper::lostTouch(double now) noexcept {
  if (now - touchSince_ < settings_.stillSeconds) return false;
  const bool lost = touched_ && touch_ != Touch::Something;
  touched_ = touch_ == Touch::Something;
  return lost;
}

std::optional<Trigger> Gripper::feel(double now, double readAt) noexcept {
  const bool still = readAt - stillSince_ >= settings_.stillSeconds - 1e-9;
  // Fingers that have not started yet are still, too.
  const bool waited = readAt - phaseAt_ >= settings_.startDelaySeconds + settings_.stillSeconds;
  const bool empty = opening_ < commanded_ + settings_.emptyBelowMetres;
  switch (phase_) {
    case Phase::Closing: {
      // A goal may wait for its server, or behind another. To call that a grasp would make its start a slip.
      const bool pending = steady_.on() && opening_ >= kUntouchedShare * settings_.maxOpeningMetres &&
                           touch_ != Touch::Something && now - phaseAt_ < kGoalSeconds;
      const bool started = (waited && !pending) || opening_ < widest_ - kMovedMetres;
      if (!started || !still) return std::nullopt;
      heldOpening_ = opening_;
      enter(empty ? Phase::Empty : Phase::Holding, now);
      return Trigger::Closed;
    }
    case Phase::Holding: {
      // Soft things give way slowly.
      if (still && !empty) heldOpening_ = opening_;
      const double slipped =
          std::min(commanded_ + kSlippedShare * (heldOpening_ - commanded_), heldOpening_ - kStillMetres);
      if (opening_ >= slipped) return std::nullopt;
      enter(empty ? Phase::Empty : Phase::Slipping, now);
      return Trigger::Slip;
    }
    case Phase::Empty:
      return lostTouch(now) ? std::optional(Trigger::Slip) : std::nullopt;
    case Phase::Blind:
    case Phase::Slipping:
      if (empty) {
        enter(Phase::Empty, now);
      } else if (still) {
        heldOpening_ = opening_;
        enter(Phase::Holding, now);
        return Trigger::Closed;
      }
      return std::nullopt;
    case Phase::Opening: {
      // Fingers that were never far from open have no room to clear anything.
      const bool arrived = waited && still && opening_ > commanded_ - kClearMetres;
      if (!arrived && opening_ < narrowest_ + kClearMetres) return std::nullopt;
      enter(Phase::Open, now);
      return Trigger::Release;
    }
    default:
      return std::nullopt;
  }
}

std::optional<Trigger> Gripper::guess(double weight, double now) noexcept {
  if (phase_ == Phase::Closing || phase_ == Phase::Opening) {
    const bool stopped = closed_ && touch_ != Touch::Unsaid && now - phaseAt_ >= settings_.startDelaySeconds &&
                         now - touchSince_ >= settings_.stillSeconds;
    if (!stopped && now - phaseAt_ < settings_.travelSeconds) return std::nullopt;
    enter(closed_ ? Phase::Blind : Phase::Open, now);
    return closed_ ? Trigger::Closed : Trigger::Release;
  }
  if (closed_ && lostTouch(now)) return Trigger::Slip;
  if (!closed_ || std::isnan(weight)) return std::nullopt;
  if (weight < payloadNewtons_) lightAt_ = now;
  if (payload_ == 0 && now - lightAt_ >= kPayloadSeconds) payload_ = weight;
  if (payload_ == 0 || weight > kLostShare * payload_) return std::nullopt;
  enter(Phase::Blind, now);
  return Trigger::Slip;
}

}  // namespace pawl
