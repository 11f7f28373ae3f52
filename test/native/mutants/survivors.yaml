# The mutants that no test kills, and why. `npm run test:mutants` fails unless this is exactly their list.
#   equivalent  No input tells it from the original.
#   shortcut    The same, but it takes longer.
#   rounding    It differs only within rounding, and admits nothing that the original refuses.

- kind: equivalent
  reason: At equality both branches give the same value.
  mutants:
    - "guard.cpp slide: if (approach «> → >=» usable) share = std::min(share, usable / approach);"
    - "guard.cpp slow: return excess «> → >=» 1 ? scaled(velocity, 1 / excess) : velocity;"
    - "fence.cpp signedDistance: return most «> → >=» 0 ? norm(positivePart(gap)) : most;"

- kind: equivalent
  reason: The first element always replaces the starting value.
  mutants:
    - "guard.cpp fastestPart: double most = «0 → (-1)»;"
    - "leash.hpp share: double least = «1 → 2»;"

- kind: equivalent
  reason: An output without a leash never reads this value.
  mutants:
    - "guard.cpp admits: leash_.bounded() ? std::max(leash_.maxLead(), leash_.lead(trajectory[0].motion.position, start)) : «0 → 1»;"
    - "guard.cpp admits: leash_.bounded() ? std::max(leash_.maxLead(), leash_.lead(trajectory[0].motion.position, start)) : «0 → (-1)»;"

- kind: equivalent
  reason: Any speed up to zero gives the shortest time, and no attempt.
  mutants:
    - "guard.cpp restFrom: const double speed = isFinite(rates) ? largest(rates) : «0 → (-1)»;"

- kind: equivalent
  reason: The check reads a trajectory's own times, and not its start.
  mutants:
    - "guard.cpp restFrom: glide.restart(«0 → 1», {q, {}, {}});"
    - "guard.cpp restFrom: glide.restart(«0 → (-1)», {q, {}, {}});"

- kind: equivalent
  reason: The direction is normalised afterwards.
  mutants:
    - "fence.cpp normal: out = gap.x == most ? Vec3{«1 → 2», 0, 0} : gap.y == most ? Vec3{0, 1, 0} : Vec3{0, 0, 1};"
    - "fence.cpp normal: out = gap.x == most ? Vec3{1, 0, 0} : gap.y == most ? Vec3{0, «1 → 2», 0} : Vec3{0, 0, 1};"
    - "fence.cpp normal: out = gap.x == most ? Vec3{1, 0, 0} : gap.y == most ? Vec3{0, 1, 0} : Vec3{0, 0, «1 → 2»};"

- kind: equivalent
  reason: The bit after the last witness's is in no row of the table.
  mutants:
    - "gate.cpp hear: if (!fresh || static_cast<std::size_t>(claim.witness) «>= → >» kWitnesses) continue;"

- kind: equivalent
  reason: Parts on one joint may come in any order.
  mutants:
    - "fence.cpp Fence: [this](std::size_t a, std::size_t b) { return attachments_[a].joint «< → <=» attachments_[b].joint; });"

- kind: shortcut
  reason: A part that travels no farther than its room cannot overrun it.
  mutants:
    - "guard.cpp slide: if («room >= travel → false») continue;"
    - "guard.cpp slide: if (room «>= → >» travel) continue;"

- kind: shortcut
  reason: The inverse is the same in each round.
  mutants:
    - "guard.cpp slide: if («!inverse → true») inverse.emplace(chain_.jacobian(frames), chain_.reach());"

- kind: shortcut
  reason: A way of no length ends where the arm is, and one that is not finite is refused.
  mutants:
    - "guard.cpp restFrom: for (int attempt = 0; speed «> → >=» 0 && attempt < kBrakingTries; ++attempt) {"
    - "guard.cpp restFrom: for (int attempt = 0; speed > «0 → (-1)» && attempt < kBrakingTries; ++attempt) {"
    - "guard.cpp restFrom: for (int attempt = 0; «speed > 0 → true» && attempt < kBrakingTries; ++attempt) {"

- kind: shortcut
  reason: All of a motion stays within an endless lead.
  mutants:
    - "leash.hpp share: if («!bounded() → false») return 1;"

- kind: rounding
  reason: It differs only where a computed value equals a threshold of reshaping to the last bit. Either answer is then checked like any other.
  mutants:
    - "guard.cpp slide: if (approach - room «<= → <» overrun) continue;"
    - "guard.cpp slide: if (worst == kElbow || dot(inward, columns * away) «< → <=» 0.5) away = project(columns, inward);"
    - "fence.cpp normal: if (norm(out) «< → <=» 1e-12) {"
    - "leash.hpp shareWithin: if (length «< → <=» 1e-12) return 1;"

- kind: rounding
  reason: The check takes one more sample, at most a nanosecond after the one before.
  mutants:
    - "guard.cpp admits: for (double done = 0; done «< → <=» seconds - 1e-9;) {"
    - "guard.cpp admits: for (double done = 0; done < seconds - «1e-9 → 0.0»;) {"
