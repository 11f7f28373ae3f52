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
constexpr std::uint32_t kGrantedConfirm = set({W::Confirms, W::SlowConfirms});
constexpr std::uint32_t kGrantedVeto = kGrantedConfirm | set({W::Vetoes, W::SlowVetoes});

// Each row is also open to the witnesses that the user has granted authority.
constexpr std::array kTable{
    Question{EffectKind::Held, kCarried, kCarried | set({W::Grip})},     // Is something carried?
    Question{EffectKind::Held, set({W::Identity}), set({W::Identity})},  // Is it the named thing?
    Question{EffectKind::In, set({W::Geometry}), set({W::Geometry, W::Grip})},
    Question{EffectKind::On, set({W::Geometry}), set({W::Geometry, W::Grip})},
    Question{EffectKind::At, set({W::Geometry}), set({W::Geometry, W::SceneTracks, W::Grip})},
    Question{EffectKind::Open, set({W::Geometry}), set({W::Geometry, W::SceneTracks})},
    Question{EffectKind::Closed, set({W::Geometry}), set({W::Geometry, W::SceneTracks})},
    Question{EffectKind::TurnedOn, 0, 0},
    Question{EffectKind::TurnedOff, 0, 0},
    Question{EffectKind::Until, 0, 0},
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
    const bool confirmed = (heard.supports & (question.confirm | kGrantedConfirm)) != 0;
    const bool vetoed = (heard.refutes & (question.veto | kGrantedVeto)) != 0;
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

Heard hear(const Look& look, double epochAt, double now) {
  Heard heard;
  for (std::size_t i = 0; i < std::min(look.count, kMaxClaims); ++i) {
    const Claim& claim = look.claims[i];
    const bool slow = claim.witness == W::SlowVetoes || claim.witness == W::SlowConfirms;
    const double oldest = std::max(epochAt, now - (slow ? Gate::kMaxSlowClaimAgeSeconds : Gate::kMaxClaimAgeSeconds));
    const bool fresh = claim.observedAt >= oldest && claim.observedAt <= now;
    if (!fresh || static_cast<std::size_t>(claim.witness) >= kWitnesses) continue;
    if (claim.stance == Stance::Supports) heard.supports |= set({claim.witness});
    if (claim.stance == Stance::Refutes) heard.refutes |= set({claim.witness});
  }
  return heard;
}

bool isPlace(EffectKind kind) { return kind == EffectKind::In || kind == EffectKind::On || kind == EffectKind::At; }

}  // namespace

bool Gate::canConfirm(EffectKind kind, std::uint32_t witnesses) noexcept {
  Ruling ruling;
  weigh(kind, Heard{witnesses, 0}, ruling);
  return ruling.verdict == Verdict::Achieved || (witnesses & set({W::Person})) != 0;
}

void Gate::start(const Plan& plan, double now) noexcept {
  const std::size_t count = std::min(plan.count, kMaxSubgoals);
  const std::size_t most = std::min({plan.kept, count, pointer()});
  std::size_t kept = 0;
  while (kept < most && plan.effects[kept].kind == plan_.effects[kept].kind &&
         plan.effects[kept].subject == plan_.effects[kept].subject) {
    ++kept;
  }
  plan_ = plan;
  plan_.count = count;
  for (std::size_t i = kept; i < kMaxSubgoals; ++i) earned_[i] = false;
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
  if (a.kind == EffectKind::Held) return isPlace(b.kind);
  if (isPlace(a.kind)) return b.kind == EffectKind::Held || b.kind == EffectKind::At;
  if (a.kind == EffectKind::Open) return b.kind == EffectKind::Closed;
  if (a.kind == EffectKind::Closed) return b.kind == EffectKind::Open;
  if (a.kind == EffectKind::TurnedOn) return b.kind == EffectKind::TurnedOff;
  return a.kind == EffectKind::TurnedOff && b.kind == EffectKind::TurnedOn;
}

/// An `at` that follows no grasp of its thing is a push.
bool Gate::placesGrasp(std::size_t subgoal) const noexcept {
  return subgoal > 0 && plan_.effects[subgoal - 1].kind == EffectKind::Held && consumes(subgoal, subgoal - 1);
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
  return subgoal == first + 1 && placesGrasp(subgoal);
}

/// A placement stands or falls with the grasp that it consumed.
void Gate::setEarned(std::size_t subgoal, bool earned) noexcept {
  earned_[subgoal] = earned;
  if (placesGrasp(subgoal)) earned_[subgoal - 1] = earned;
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
    const Heard heard = hear(look, epochAt_, now);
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
