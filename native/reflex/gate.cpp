#include "gate.hpp"

#include <algorithm>
#include <initializer_list>

namespace pawl {
namespace {

constexpr std::uint32_t set(std::initializer_list<Witness> witnesses) {
  std::uint32_t bits = 0;
  for (const Witness witness : witnesses) bits |= 1U << static_cast<unsigned>(witness);
  return bits;
}

/// One thing that must be so for an effect to be true, with who may confirm it and who may veto it.
struct Question {
  EffectKind effect;
  std::uint32_t confirm;
  std::uint32_t veto;
};

using W = Witness;
constexpr std::uint32_t kCarried = set({W::SceneTracks, W::WristTracks, W::Weight});

// An effect with no row can be confirmed by a person only.
constexpr std::array kTable{
    Question{EffectKind::Held, kCarried, kCarried | set({W::Grip})},     // Is something carried?
    Question{EffectKind::Held, set({W::Identity}), set({W::Identity})},  // Is it the named thing?
    Question{EffectKind::In, set({W::Geometry}), set({W::Geometry, W::Grip})},
    Question{EffectKind::On, set({W::Geometry}), set({W::Geometry, W::Grip})},
};

struct Heard {
  std::uint32_t supports = 0;
  std::uint32_t refutes = 0;
};

/// Failed if any question is vetoed and not confirmed; achieved only if all are confirmed and none is vetoed.
void weigh(EffectKind kind, const Heard& heard, Ruling& ruling) {
  bool asked = false;
  bool open = false;
  bool disputed = false;
  for (const Question& question : kTable) {
    if (question.effect != kind) continue;
    const bool confirmed = (heard.supports & (question.confirm | set({W::Confirms}))) != 0;
    const bool vetoed = (heard.refutes & (question.veto | set({W::Confirms, W::Vetoes}))) != 0;
    if (vetoed && !confirmed) {
      ruling.verdict = Verdict::Failed;
      ruling.basis = Basis::Ruled;
      return;
    }
    asked = true;
    open = open || !confirmed;
    disputed = disputed || vetoed;
  }
  if (disputed) {
    ruling.basis = Basis::Disagreement;
  } else if (asked && !open) {
    ruling.verdict = Verdict::Achieved;
    ruling.basis = Basis::Ruled;
  }
}

Heard hear(const Look& look, double oldest, double now) {
  Heard heard;
  for (std::size_t i = 0; i < std::min(look.count, kMaxClaims); ++i) {
    const Claim& claim = look.claims[i];
    const bool fresh = claim.observedAt >= oldest && claim.observedAt <= now;
    if (!fresh || static_cast<std::size_t>(claim.witness) >= kWitnesses) continue;
    if (claim.stance == Stance::Supports) heard.supports |= set({claim.witness});
    if (claim.stance == Stance::Refutes) heard.refutes |= set({claim.witness});
  }
  return heard;
}

bool isPlacement(EffectKind kind) { return kind == EffectKind::In || kind == EffectKind::On; }

}  // namespace

bool Gate::canConfirm(EffectKind kind, std::uint32_t witnesses) noexcept {
  Ruling ruling;
  weigh(kind, Heard{witnesses, 0}, ruling);
  return ruling.verdict == Verdict::Achieved || (witnesses & set({W::Person})) != 0;
}

void Gate::start(const Plan& plan, double now) noexcept {
  plan_ = plan;
  plan_.count = std::min(plan.count, kMaxSubgoals);
  earned_.fill(false);
  newEpoch(now);
}

void Gate::newEpoch(double now) noexcept {
  ++epoch_;
  epochAt_ = now;
  answers_.fill(Stance::CannotTell);
}

std::size_t Gate::pointer() const noexcept {
  std::size_t first = 0;
  while (first < plan_.count && earned_[first]) ++first;
  return first;
}

bool Gate::consumes(std::size_t later, std::size_t earlier) const noexcept {
  const Effect& a = plan_.effects[earlier];
  const Effect& b = plan_.effects[later];
  if (a.subject != b.subject) return false;
  if (a.kind == EffectKind::Held) return isPlacement(b.kind);
  if (isPlacement(a.kind)) return b.kind == EffectKind::Held;
  if (a.kind == EffectKind::Open) return b.kind == EffectKind::Closed;
  if (a.kind == EffectKind::Closed) return b.kind == EffectKind::Open;
  if (a.kind == EffectKind::TurnedOn) return b.kind == EffectKind::TurnedOff;
  return a.kind == EffectKind::TurnedOff && b.kind == EffectKind::TurnedOn;
}

bool Gate::watched(std::size_t subgoal) const noexcept {
  for (std::size_t later = subgoal + 1; later < plan_.count; ++later) {
    if (earned_[later] && consumes(later, subgoal)) return false;
  }
  return earned_[subgoal];
}

/// The pointer's subgoal, or the placement that would consume it: a policy may run ahead of the verdicts.
bool Gate::due(std::size_t subgoal) const noexcept {
  const std::size_t first = pointer();
  if (subgoal == first) return true;
  return subgoal == first + 1 && !earned_[subgoal] && isPlacement(plan_.effects[subgoal].kind) &&
         consumes(subgoal, first);
}

/// A placement stands or falls with the grasp that it consumed.
void Gate::setEarned(std::size_t subgoal, bool earned) noexcept {
  earned_[subgoal] = earned;
  if (subgoal > 0 && isPlacement(plan_.effects[subgoal].kind) && consumes(subgoal, subgoal - 1)) {
    earned_[subgoal - 1] = earned;
  }
}

Ruling Gate::judge(const Look& look, double now, bool stopped) noexcept {
  Ruling ruling;
  ruling.subgoal = look.subgoal;
  if (stopped) {
    ruling.basis = Basis::Stopped;
  } else if (look.epoch != epoch_) {
    ruling.basis = Basis::OldEpoch;
  } else if (look.subgoal >= plan_.count || !(due(look.subgoal) || watched(look.subgoal))) {
    ruling.basis = Basis::OutOfTurn;
  } else {
    const Heard heard = hear(look, std::max(epochAt_, now - kMaxClaimAgeSeconds), now);
    Stance& answer = answers_[look.subgoal];
    if ((heard.supports & set({W::Person})) != 0) answer = Stance::Supports;
    if ((heard.refutes & set({W::Person})) != 0) answer = Stance::Refutes;
    if (answer == Stance::CannotTell) {
      weigh(plan_.effects[look.subgoal].kind, heard, ruling);
    } else {
      ruling.verdict = answer == Stance::Supports ? Verdict::Achieved : Verdict::Failed;
      ruling.basis = Basis::Ruled;
    }

    if (ruling.verdict == Verdict::Achieved && !earned_[look.subgoal]) {
      setEarned(look.subgoal, true);
      ruling.change = Change::Advanced;
    } else if (ruling.verdict == Verdict::Failed && earned_[look.subgoal]) {
      setEarned(look.subgoal, false);
      newEpoch(now);
      ruling.change = Change::RolledBack;
    }
  }
  ruling.pointer = pointer();
  ruling.epoch = epoch_;
  return ruling;
}

}  // namespace pawl
