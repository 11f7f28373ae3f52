// No order of claims, timeouts and errors may advance the pointer without a confirming claim.
#include "../../native/reflex/gate.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <random>
#include <string_view>
#include <utility>
#include <vector>

namespace {

using namespace pawl;
using W = Witness;
using Said = std::vector<std::pair<Witness, Stance>>;
constexpr Stance kYes = Stance::Supports;
constexpr Stance kNo = Stance::Refutes;

void require(bool ok, const char* what) {
  if (ok) return;
  std::printf("failed: %s\n", what);
  std::exit(1);
}

/// held(0), in(0), held(1), on(1), held(0), on(0), open(2), at(1), closed(2), held(1), at(1), until(3)
Plan longPlan() {
  Plan plan;
  for (const Effect effect : {Effect{EffectKind::Held, 0}, Effect{EffectKind::In, 0}, Effect{EffectKind::Held, 1},
                              Effect{EffectKind::On, 1}, Effect{EffectKind::Held, 0}, Effect{EffectKind::On, 0},
                              Effect{EffectKind::Open, 2}, Effect{EffectKind::At, 1}, Effect{EffectKind::Closed, 2},
                              Effect{EffectKind::Held, 1}, Effect{EffectKind::At, 1}, Effect{EffectKind::Until, 3}}) {
    plan.effects[plan.count++] = effect;
  }
  return plan;
}

Ruling say(Gate& gate, std::size_t subgoal, const Said& said, bool stopped = false) {
  Look look;
  look.subgoal = subgoal;
  look.epoch = gate.epoch();
  for (const auto& [witness, stance] : said) look.claims[look.count++] = {witness, stance, 0};
  return gate.judge(look, 0, stopped);
}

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

Plan planOf(std::initializer_list<Effect> effects) {
  Plan plan;
  for (const Effect effect : effects) plan.effects[plan.count++] = effect;
  return plan;
}

/// With the first `earned` subgoals vouched for, and that forgotten.
Gate gateAt(const Plan& plan, std::size_t earned) {
  Gate gate;
  gate.start(plan, 0);
  for (std::size_t i = 0; i < earned; ++i) say(gate, i, {{W::Person, kYes}});
  gate.newEpoch(0);
  return gate;
}

/// The table of docs/evidence.md, with a letter for each witness.
constexpr std::string_view kLetters = "gswikmpvcVC";
struct Row {
  EffectKind kind;
  std::string_view confirm;
  std::string_view veto;
};
constexpr std::array kRows{Row{EffectKind::Held, "swkcC", "gswkvcVC"}, Row{EffectKind::Held, "icC", "ivcVC"},
                           Row{EffectKind::In, "mcC", "mgvcVC"},       Row{EffectKind::On, "mcC", "mgvcVC"},
                           Row{EffectKind::At, "mcC", "msgvcVC"},      Row{EffectKind::Open, "mcC", "msvcVC"},
                           Row{EffectKind::Closed, "mcC", "msvcVC"},   Row{EffectKind::TurnedOn, "cC", "vcVC"},
                           Row{EffectKind::TurnedOff, "cC", "vcVC"},   Row{EffectKind::Until, "cC", "vcVC"}};

std::pair<Verdict, Basis> expected(EffectKind kind, const Look& look) {
  const auto said = [&](std::string_view witnesses, Stance stance) {
    return std::any_of(look.claims.begin(), look.claims.begin() + look.count, [&](const Claim& claim) {
      const char letter = kLetters[static_cast<std::size_t>(claim.witness)];
      return claim.stance == stance && witnesses.find(letter) != std::string_view::npos;
    });
  };
  if (said("p", kNo)) return {Verdict::Failed, Basis::Ruled};
  std::pair ruling{Verdict::Achieved, Basis::Ruled};
  if (said("p", kYes)) return ruling;
  for (const Row& row : kRows) {
    if (row.kind != kind) continue;
    const bool confirmed = said(row.confirm, kYes);
    const bool vetoed = said(row.veto, kNo);
    if (vetoed && !confirmed) return {Verdict::Failed, Basis::Ruled};
    if (vetoed) ruling = {Verdict::Unknown, Basis::Disagreement};
    if (!confirmed && ruling.second == Basis::Ruled) ruling = {Verdict::Unknown, Basis::NoEvidence};
  }
  return ruling;
}

void judgesAsTheTableSays(EffectKind kind, const Gate& fresh, Look look) {
  Gate gate = fresh;
  look.epoch = gate.epoch();
  const Ruling ruling = gate.judge(look, 0, false);
  require(std::pair{ruling.verdict, ruling.basis} == expected(kind, look), "the verdict follows the table");
  const bool earned = ruling.verdict == Verdict::Achieved;
  require(ruling.change == (earned ? Change::Advanced : Change::None), "only an achievement changes anything");
  require(ruling.pointer == (earned ? 1 : 0) && ruling.epoch == fresh.epoch(), "the pointer follows the verdict");
}

/// Each effect under each one or two claims, and a grasp, which has two questions, under each three.
void wholeTable() {
  const auto claim = [](std::size_t n) { return Claim{static_cast<Witness>(n / 2), n % 2 == 0 ? kYes : kNo, 0}; };
  for (std::size_t k = 0; k < kEffectKinds; ++k) {
    const auto kind = static_cast<EffectKind>(k);
    const Gate gate = gateAt(planOf({{kind, 0}}), 0);
    for (std::size_t a = 0; a < 2 * kWitnesses; ++a) {
      for (std::size_t b = 0; b <= a; ++b) {
        for (std::size_t c = kind == EffectKind::Held ? 0 : b; c <= b; ++c) {
          judgesAsTheTableSays(kind, gate, {0, 0, {claim(a), claim(b), claim(c)}, 3});
        }
        if (a % 2 == 1 || b % 2 == 1) continue;
        const bool enough = expected(kind, {0, 0, {claim(a), claim(b)}, 2}).first == Verdict::Achieved;
        require(Gate::canConfirm(kind, 1U << a / 2 | 1U << b / 2) == enough, "who can confirm is known beforehand");
      }
    }
  }
  require(!Gate::canConfirm(static_cast<EffectKind>(kEffectKinds), 0x3F), "an effect without a row is never earned");
}

void claimsExpire() {
  const auto hears = [](const Claim& claim, double epochAt) {
    Gate gate;
    gate.start(planOf({{EffectKind::In, 0}}), epochAt);
    const Claim late{W::Geometry, kYes, 101};
    return gate.judge({0, gate.epoch(), {late, claim}, 2}, 100, false).verdict != Verdict::Unknown;
  };
  for (const auto& [witness, age] :
       {std::pair{W::Geometry, 2}, std::pair{W::Person, 2}, std::pair{W::Vetoes, 2}, std::pair{W::Confirms, 2},
        std::pair{W::SlowVetoes, 60}, std::pair{W::SlowConfirms, 60}}) {
    require(hears({witness, kNo, 100.0 - age}, 0) && !hears({witness, kNo, 99.999 - age}, 0), "a claim has an age");
    require(hears({witness, kNo, 99}, 99) && !hears({witness, kNo, 98.999}, 99), "none is from before its epoch");
    require(hears({witness, kNo, 100}, 0) && !hears({witness, kNo, 100.001}, 0), "none is from the future");
  }
  // A shift by 32 more would wrap round to the person's bit.
  require(!hears({static_cast<Witness>(32 + static_cast<int>(W::Person)), kYes, 100}, 0), "a stranger is not heard");

  Gate gate = gateAt(planOf({{EffectKind::In, 0}}), 0);
  Look look{0, gate.epoch(), {}, kMaxClaims - 1};
  look.claims.back() = {W::Geometry, kYes, 0};
  require(gate.judge(look, 0, false).pointer == 0, "a claim past the count is not heard");
  look.count = kMaxClaims + 1;
  gate.newEpoch(0);
  require(gate.epoch() == look.epoch + 1, "epochs count up");
  require(gate.judge(look, 0, false).basis == Basis::OldEpoch, "a look of the epoch before is dropped");
  look.epoch = gate.epoch();
  require(gate.judge(look, 0, false).pointer == 1, "a count is cut to the claims that there is room for");
}

void whatConsumesWhat() {
  // By the earlier effect and then the later, in the order of `EffectKind`.
  constexpr std::array<std::string_view, kEffectKinds> kConsumed{".xxx.....", "x..x.....", "x..x.....",
                                                                 "x..x.....", ".....x...", "....x....",
                                                                 ".......x.", "......x..", "........."};
  for (std::size_t a = 0; a < kEffectKinds; ++a) {
    for (std::size_t b = 0; b < kEffectKinds; ++b) {
      for (const std::uint16_t subject : {0, 1}) {
        const Effect earlier{static_cast<EffectKind>(a), 0};
        const Effect later{static_cast<EffectKind>(b), subject};
        const bool consumes = subject == 0 && kConsumed[a][b] == 'x';
        Gate gate = gateAt(planOf({earlier, later}), 2);
        require((say(gate, 0, {}).basis == Basis::OutOfTurn) == consumes, "only what is consumed goes unwatched");
        const bool places = consumes && earlier.kind == EffectKind::Held;
        require(say(gate, 1, {{W::Person, kNo}}).pointer == (places ? 0 : 1), "only a placement takes another back");
        require((say(gate, 1, {{W::Person, kYes}}).pointer == 2), "and earns it again");
        gate = gateAt(planOf({earlier, later}), 0);
        require((say(gate, 1, {{W::Person, kYes}}).pointer == 2) == places, "only a placement may run ahead");
      }
    }
  }
}

void rulings() {
  Gate gate = gateAt(longPlan(), 1);
  const Ruling again = say(gate, 0, {{W::Confirms, kYes}});
  require(again.verdict == Verdict::Achieved && again.change == Change::None, "nothing is earned twice");
  require(say(gate, 3, {{W::Person, kYes}}).basis == Basis::OutOfTurn, "no placement runs farther ahead");
  require(say(gate, 1, {{W::Person, kNo}}).subgoal == 1, "a ruling names its subgoal");
  require(say(gate, 1, {{W::Geometry, kYes}}).verdict == Verdict::Failed, "a person's no lasts for the epoch");
  require(say(gate, 1, {{W::Person, kYes}}).pointer == 2, "unless they take it back");

  gate = gateAt(planOf({{EffectKind::Open, 0}}), 1);
  require(say(gate, 1, {{W::Person, kYes}}).basis == Basis::OutOfTurn, "nothing lies past a plan's end");
}

void plans() {
  Plan full;
  full.effects.fill({EffectKind::Until, 0});
  full.count = kMaxSubgoals + 1;
  Gate gate = gateAt(full, kMaxSubgoals + 1);
  require(gate.pointer() == kMaxSubgoals, "a plan is cut to the subgoals that there is room for");
  require(say(gate, 0, {}).basis == Basis::NoEvidence, "and its first is still watched");
  full.kept = kMaxSubgoals + 1;
  gate.start(full, 0);
  require(gate.pointer() == kMaxSubgoals, "all of it can be kept");
  full.effects[5].kind = EffectKind::Open;
  gate.start(full, 0);
  require(gate.pointer() == 5, "another effect on the same thing is not kept");

  // What lies past a shorter plan's end, or past the pointer, must not come back as earned.
  Plan three = planOf({{EffectKind::Open, 0}, {EffectKind::Until, 1}, {EffectKind::Closed, 0}});
  gate = gateAt(three, 3);
  three.kept = 3;
  three.count = 1;
  gate.start(three, 0);
  require(gate.pointer() == 1 && say(gate, 0, {}).basis == Basis::NoEvidence, "a dropped subgoal consumes nothing");
  three.count = 3;
  gate = gateAt(three, 3);
  say(gate, 1, {{W::Person, kNo}});
  gate.start(three, 0);
  require(say(gate, 1, {{W::Person, kYes}}).pointer == 2, "a new plan keeps nothing past the pointer");
  three.kept = 0;
  const std::uint32_t epoch = gate.epoch();
  gate.start(three, 0);
  require(gate.pointer() == 0 && gate.epoch() == epoch + 1, "a plan that keeps nothing starts afresh");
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
