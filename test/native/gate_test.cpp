// No order of claims, timeouts and errors may advance the pointer without a confirming claim.
#include <limits>
#include <random>

#include "gate/pointer.hpp"
#include "gate/verdicts.hpp"

namespace {

using namespace pawl;
using namespace pawl::test;

void examples() {
  const Said held{{W::WristTracks, kYes}, {W::Identity, kYes}};
  const Said placed{{W::Geometry, kYes}};
  Gate gate;
  gate.start(longPlan(), 0);
  require(say(gate, 0, {{W::Grip, kYes}, {W::Identity, kYes}}).verdict == Verdict::Unknown, "the grip never confirms");
  require(say(gate, 0, {{W::SceneTracks, kYes}}).verdict == Verdict::Unknown, "a grasp needs identity");
  require(say(gate, 0, {{W::Grip, kNo}}).verdict == Verdict::Failed, "the grip vetoes");
  require(say(gate, 0, {{W::Grip, kNo}, {W::SceneTracks, kYes}}).basis == Basis::Disagreement, "a disagreement");
  require(say(gate, 0, {{W::WristTracks, kYes}, {W::Identity, kNo}}).verdict == Verdict::Failed, "a wrong object");
  require(say(gate, 0, {{W::Person, kYes}}, true).basis == Basis::Stopped, "a person never overrules a fault");
  require(say(gate, 2, held).basis == Basis::OutOfTurn, "subgoals keep their order");
  require(say(gate, 0, held).pointer == 1, "a confirmed grasp advances");
  require(say(gate, 0, {}).pointer == 1, "unknown never rolls back");

  const std::uint32_t epoch = gate.epoch();
  const Ruling dropped = say(gate, 0, {{W::Grip, kNo}});
  require(dropped.pointer == 0 && dropped.change == Change::RolledBack && dropped.epoch > epoch, "a drop rolls back");
  require(say(gate, 1, placed).pointer == 2, "a placement catches up on its grasp");
  require(say(gate, 0, {{W::Grip, kNo}}).basis == Basis::OutOfTurn, "a consumed effect is not watched");
  require(say(gate, 3, placed).pointer == 4, "the second placement");
  require(say(gate, 1, {{W::Geometry, kNo}}).pointer == 0, "an undone placement needs its grasp again");
  require(say(gate, 1, placed).pointer == 4, "what was not undone stays earned");

  require(say(gate, 4, {{W::Person, kYes}, {W::Grip, kNo}}).pointer == 5, "a person overrules the witnesses");
  require(say(gate, 4, {{W::Grip, kNo}}).pointer == 5, "for the whole epoch");
  gate.newEpoch(0);
  require(say(gate, 4, {{W::Grip, kNo}}).pointer == 4, "and no longer");

  require(!Gate::canConfirm(EffectKind::Held, 1U << static_cast<unsigned>(W::Grip)), "the grip alone cannot judge");
  require(!Gate::canConfirm(EffectKind::TurnedOn, 0x3F), "no witness of Pawl's own judges turned_on(x)");
}

void deeds() {
  const Said seen{{W::Geometry, kYes}};
  const Said gone{{W::Geometry, kNo}};
  Gate gate;
  gate.start(longPlan(), 0);
  for (const std::size_t placement : {1U, 3U, 5U}) say(gate, placement, seen);
  require(say(gate, 7, seen).basis == Basis::OutOfTurn, "a push catches up on nothing");
  require(say(gate, 6, {{W::SceneTracks, kYes}, {W::SlowVetoes, kYes}}).pointer == 6,
          "tracks and a VLM do not confirm");
  require(say(gate, 6, seen).pointer == 7 && say(gate, 7, seen).pointer == 8, "geometry confirms a drawer and a push");
  require(say(gate, 3, gone).basis == Basis::OutOfTurn, "a push consumes a placement");
  require(say(gate, 7, gone).pointer == 7, "an undone push takes nothing else with it");
  require(say(gate, 7, seen).pointer == 8 && say(gate, 8, seen).pointer == 9, "the drawer is closed");
  require(say(gate, 6, gone).basis == Basis::OutOfTurn, "closing consumes open");
  require(say(gate, 10, seen).pointer == 11, "a placement at a place catches up on its grasp");
  require(say(gate, 11, seen).pointer == 11, "geometry answers no question");
  require(say(gate, 11, {{W::SlowConfirms, kYes}}).pointer == 12, "a VLM that is granted it does");

  Plan next = longPlan();
  next.kept = 8;
  gate.start(next, 0);
  require(gate.pointer() == 8, "a new plan keeps what it says");
  next.kept = 12;
  gate.start(next, 0);
  require(gate.pointer() == 8, "but gains nothing");
  next.effects[6].subject = 1;
  gate.start(next, 0);
  require(gate.pointer() == 6, "nor keeps what it has changed");
}

/// Written from the design, not from the gate's table.
bool confirms(EffectKind kind, const Look& look, double since, double now) {
  const auto said = [&](Witness witness, Stance stance) {
    const double oldest = witness == W::SlowVetoes || witness == W::SlowConfirms ? 60.0 : 2.0;
    for (std::size_t i = 0; i < look.count; ++i) {
      const Claim& c = look.claims[i];
      const bool fresh = c.observedAt >= since && c.observedAt <= now && now - c.observedAt <= oldest + 1e-9;
      if (fresh && c.witness == witness && c.stance == stance) return true;
    }
    return false;
  };
  if (said(W::Person, kYes)) return true;
  if (said(W::Vetoes, kNo) || said(W::Confirms, kNo) || said(W::SlowVetoes, kNo) || said(W::SlowConfirms, kNo))
    return false;
  const bool granted = said(W::Confirms, kYes) || said(W::SlowConfirms, kYes);
  if (kind == EffectKind::Until) return granted;
  const bool moved = (granted || said(W::Geometry, kYes)) && !said(W::Geometry, kNo) && !said(W::SceneTracks, kNo);
  if (kind == EffectKind::Open || kind == EffectKind::Closed) return moved;
  if (said(W::Grip, kNo)) return false;
  if (kind == EffectKind::At) return moved;
  if (kind == EffectKind::In || kind == EffectKind::On) {
    return (granted || said(W::Geometry, kYes)) && !said(W::Geometry, kNo);
  }
  const bool carried = said(W::SceneTracks, kYes) || said(W::WristTracks, kYes) || said(W::Weight, kYes);
  const bool vetoed = said(W::SceneTracks, kNo) || said(W::WristTracks, kNo) || said(W::Weight, kNo);
  const bool seen = granted || (carried && said(W::Identity, kYes));
  return kind == EffectKind::Held && seen && !vetoed && !said(W::Identity, kNo);
}

Look drawLook(std::mt19937& random, const Gate& gate, const Plan& plan, double now) {
  constexpr std::array<double, 9> kAges{0, 0, 0, 0.01, 0.5, 3, 61, -1, std::numeric_limits<double>::quiet_NaN()};
  const auto below = [&](std::size_t n) { return random() % n; };
  Look look;
  look.subgoal = below(2) == 0 ? gate.pointer() : below(plan.count + 2);
  look.epoch = below(6) == 0 ? gate.epoch() - 1 : gate.epoch();
  look.count = below(8);
  for (std::size_t i = 0; i < look.count; ++i) {
    const auto witness = static_cast<Witness>(below(20) == 0 ? 6 + below(7) : below(6));
    const auto stance = below(2) == 0 ? kYes : static_cast<Stance>(below(4));
    look.claims[i] = {witness, stance, now - kAges[below(kAges.size())]};
  }
  return look;
}

bool refutes(const Look& look) {
  for (std::size_t i = 0; i < look.count; ++i) {
    if (look.claims[i].stance == kNo) return true;
  }
  return false;
}

void property(unsigned seed, long& advances, long& rollbacks) {
  std::mt19937 random(seed);
  const auto below = [&](std::size_t n) { return random() % n; };
  const Plan plan = longPlan();
  Gate gate;
  double now = 0;
  double since = 0;
  gate.start(plan, now);
  std::vector<bool> vouched(plan.count);
  const auto renewed = [&] {
    since = now;
    vouched.assign(plan.count, false);
  };

  for (int turn = 0; turn < 400; ++turn) {
    now += 0.01 * static_cast<double>(below(50));
    if (gate.pointer() + 1 >= plan.count && below(8) == 0) {
      gate.start(plan, now);
      renewed();
    }
    const std::size_t before = gate.pointer();
    const std::uint32_t epoch = gate.epoch();
    if (below(12) == 0) {  // A timeout or an error ends the attempt.
      gate.newEpoch(now);
      renewed();
      require(gate.pointer() == before, "a new epoch leaves the pointer");
      continue;
    }
    const Look look = drawLook(random, gate, plan, now);
    const bool stopped = below(10) == 0;
    const Ruling ruling = gate.judge(look, now, stopped);
    const bool heard = !stopped && look.epoch == epoch && look.subgoal < plan.count;

    require(ruling.pointer == gate.pointer(), "the ruling reports the pointer");
    if (gate.pointer() > before || ruling.verdict == Verdict::Achieved) {
      require(heard, "no advance while stopped or from an old epoch");
      require(vouched[look.subgoal] || confirms(plan.effects[look.subgoal].kind, look, since, now),
              "no advance without a confirming claim");
      advances += gate.pointer() > before ? 1 : 0;
    }
    for (std::size_t i = 0; heard && i < look.count; ++i) {
      if (look.claims[i].witness == W::Person && ruling.verdict == Verdict::Achieved) vouched[look.subgoal] = true;
    }
    if (gate.pointer() < before)
      require(heard && refutes(look) && gate.epoch() > epoch, "only a refutation rolls back");
    rollbacks += gate.pointer() < before ? 1 : 0;
    if (gate.epoch() != epoch) renewed();
  }
}

}  // namespace

int main(int count, char** arguments) {
  examples();
  deeds();
  claimsExpire();
  rulings();
  plans();
  whatConsumesWhat();
  wholeTable();
  const unsigned first = count > 1 ? static_cast<unsigned>(std::strtoul(arguments[1], nullptr, 10)) : 1;
  const long walks = count > 2 ? std::strtol(arguments[2], nullptr, 10) : 2500;
  long advances = 0;
  long rollbacks = 0;
  for (unsigned seed = first; seed < first + walks; ++seed) property(seed, advances, rollbacks);
  require(advances > walks * 2 / 5 && rollbacks > walks * 2 / 5, "the random walks reach both advances and rollbacks");
  std::printf("%ld turns, %ld advances, %ld rollbacks\n", 400 * walks, advances, rollbacks);
}
