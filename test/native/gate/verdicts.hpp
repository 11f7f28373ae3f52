// Which claims are heard, and what verdict they give.
#pragma once

#include <algorithm>
#include <string_view>

#include "rig.hpp"

namespace pawl::test {

/// The table of docs/evidence.md, with a letter for each witness.
inline constexpr std::string_view kLetters = "gswikmpvcVC";
struct Row {
  EffectKind kind;
  std::string_view confirm;
  std::string_view veto;
};
inline constexpr std::array kRows{Row{EffectKind::Held, "swkcC", "gswkvcVC"}, Row{EffectKind::Held, "icC", "ivcVC"},
                                  Row{EffectKind::In, "mcC", "mgvcVC"},       Row{EffectKind::On, "mcC", "mgvcVC"},
                                  Row{EffectKind::At, "mcC", "msgvcVC"},      Row{EffectKind::Open, "mcC", "msvcVC"},
                                  Row{EffectKind::Closed, "mcC", "msvcVC"},   Row{EffectKind::TurnedOn, "cC", "vcVC"},
                                  Row{EffectKind::TurnedOff, "cC", "vcVC"},   Row{EffectKind::Until, "cC", "vcVC"}};

inline std::pair<Verdict, Basis> expected(EffectKind kind, const Look& look) {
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

inline void judgesAsTheTableSays(EffectKind kind, const Gate& fresh, Look look) {
  Gate gate = fresh;
  look.epoch = gate.epoch();
  const Ruling ruling = gate.judge(look, 0, false);
  require(std::pair{ruling.verdict, ruling.basis} == expected(kind, look), "the verdict follows the table");
  const bool earned = ruling.verdict == Verdict::Achieved;
  require(ruling.change == (earned ? Change::Advanced : Change::None), "only an achievement changes anything");
  require(ruling.pointer == (earned ? 1 : 0) && ruling.epoch == fresh.epoch(), "the pointer follows the verdict");
}

/// Each effect under each one or two claims, and a grasp, which has two questions, under each three.
inline void wholeTable() {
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

inline void claimsExpire() {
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

}  // namespace pawl::test
