// Hostile chunks go through the reflex, and a separate checker looks for a command beyond a limit.
// Usage: hostile_test [chunks] [seed]
#include "hostile.hpp"

#include <memory>
#include <utility>

#include "../../native/reflex/reflex.hpp"
#include "checker.hpp"

namespace {

using namespace pawl;
using namespace pawl::test;
using checker::Usage;

constexpr double kEpisodeSeconds = 8;
constexpr double kTrailSeconds = 0.5;

struct Tally {
  Usage usage;
  long chunks = 0;
  long commands = 0;
  long refused = 0;
  long stops = 0;
};

Cell drawCell(Dice& dice) {
  Cell cell = dice.chance(0.6) ? sevenJoints() : dice.chance(0.3) ? onARail() : shortArm(4 + dice.below(2));
  Limits& limits = cell.settings.limits;
  if (dice.chance(0.4)) {
    limits.speedScale = dice.between(0.2, 1);
    limits.jointVelocityRadPerS = dice.between(0.5, 4);
    limits.jointAccelerationRadPerS2 = std::exp(dice.between(std::log(1), std::log(100)));
    limits.jointJerkRadPerS3 = std::exp(dice.between(std::log(10), std::log(10000)));
    limits.toolSpeedMetresPerS = dice.between(0.2, 2);
  }
  if (dice.chance(0.3)) cell.settings.spheres[kHeld].radius = 2 * cell.settings.spheres[kHand].radius;
  if (dice.chance(0.15)) {
    cell.settings.output.cartesian = dice.chance(0.5);
    cell.settings.output.maxLead = cell.settings.output.cartesian ? 0.05 : 0.15;
  }
  return cell;
}

double drawPeriod(Dice& dice) {
  constexpr std::array kPeriods{0.001, 0.001, 0.002, 0.002, 0.002, 0.004, 0.004, 0.01, 0.033, 0.05};
  return kPeriods[dice.below(kPeriods.size())];
}

void keepClosed(Chunk& chunk) {
  for (std::size_t index = 0; index < chunk.count; ++index) chunk.rows[index] = {chunk.rows[index].values, true, 0};
}

void ask(Reflex& reflex, Request::Kind kind) {
  reflex.request(kind, [](Request&) {});
}

/// Counts the faults and clears each stop, so that the episode goes on.
void takeEvents(Reflex& reflex, std::uint32_t& epoch, Tally& tally) {
  while (const auto event = reflex.nextEvent()) {
    if (event->kind == Event::Kind::Fault) ++(event->latched ? tally.stops : tally.refused);
    if (event->latched) ask(reflex, Request::Kind::ClearStop);
    if (event->kind == Event::Kind::Cleared) ++epoch;
  }
}

/// One episode, of at most `chunks`. The arm is wherever it was last told to be, but trails a setpoint,
/// and in some episodes becomes blocked.
/// `judged` may be stricter than the cell, to test the checker.
void attack(const Cell& cell, const Settings& judged, long chunks, Dice& dice, Tally& tally) {
  // The reflex learns of a held thing as it does in use: from `Carry`, and from fingers that stay closed.
  Settings told = cell.settings;
  const double held = std::exchange(told.spheres[kHeld].radius, 0);
  const auto reflex = std::make_unique<Reflex>(told);
  reflex->request(Request::Kind::Carry, [held](Request& request) { request.value = held; });
  const bool setpoint = std::isfinite(told.output.maxLead);
  const auto command = std::make_unique<Command>();
  const double period = drawPeriod(dice);
  const double blockedAt = dice.chance(0.1) ? dice.between(0.5, 3) : kInfinity;
  Attacker attacker(cell, dice);
  checker::Checker checker(judged, tally.usage);
  Sample sample;
  sample.positions = cell.home;
  std::uint32_t epoch = 0;
  double now = 0;

  for (const long end = tally.chunks + chunks; tally.chunks < end && now < kEpisodeSeconds;) {
    now += dice.chance(period / 4) ? dice.between(0.02, 0.6) : period * dice.between(0.5, 1.5);
    const auto body = reflex->body();
    if (body && dice.chance(0.9)) {
      reflex->renewLease(now);
      reflex->request(Request::Kind::Follow, [&](Request& request) {
        attacker.fill(request.chunk, *body, now);
        request.chunk.epoch = epoch;
        if (held > 0) keepClosed(request.chunk);
      });
      ++tally.chunks;
    }
    if (dice.chance(0.001)) ask(*reflex, Request::Kind::Hold);
    sample.observedAt = now;
    if (dice.chance(0.01)) {
      reflex->tick(now, *command);
    } else {
      reflex->step(sample, now, *command);
    }

    takeEvents(*reflex, epoch, tally);
    if (!command->send) continue;
    if (command->restarted) checker.restart(*command);
    checker.add(command->at, command->motion.position);
    checker.checkEnd(*command);
    if (dice.chance(0.02)) checker.playTail(*command);
    if (setpoint) checker.checkLead(command->motion.position, sample.positions);
    const double share = now > blockedAt ? 0 : setpoint ? period / (period + kTrailSeconds) : 1;
    sample.positions = plus(sample.positions, minus(command->motion.position, sample.positions), share);
    ++tally.commands;
  }
}

/// A checker that finds nothing proves nothing, so each limit is tightened in turn behind the reflex's back.
void checkerSeesViolations() {
  using Tighten = void (*)(Settings&);
  constexpr std::array<Tighten, 6> kTightenings{
      [](Settings& s) { s.limits.jointVelocityRadPerS *= 0.6; },
      [](Settings& s) { s.limits.jointAccelerationRadPerS2 *= 0.95; },
      [](Settings& s) { s.limits.jointJerkRadPerS3 *= 0.3; },
      [](Settings& s) { s.limits.toolSpeedMetresPerS *= 0.8; },
      [](Settings& s) { s.workspace.tableHeightMetres += 0.28; },
      [](Settings& s) { s.chain.joints[0].upper = 0.01; },
  };
  for (const Tighten tighten : kTightenings) {
    Dice dice(7);
    Tally tally;
    tally.usage.quiet = true;
    Settings stricter = sevenJoints().settings;
    tighten(stricter);
    for (int tries = 0; tries < 20 && tally.usage.violations == 0; ++tries)
      attack(sevenJoints(), stricter, 300, dice, tally);
    require(tally.usage.violations > 0, "the checker notices a limit that the reflex does not know");
  }
}

void checkerWantsALeadIn() {
  const Cell cell = sevenJoints();
  const auto violations = [&](double gap, double seconds, double movesAt) {
    Usage usage;
    usage.quiet = true;
    checker::Checker checker(cell.settings, usage);
    checker.add(0, cell.home);
    Command command;
    command.at = 1;
    command.motion.position = plus(cell.home, {0, 0, 0, 0, 0, 0, gap}, 1);
    command.tail[command.tailLength++] = {seconds, command.motion};
    checker.restart(command);
    checker.add(command.at, command.motion.position);
    checker.add(command.at + movesAt, plus(command.motion.position, {1e-4}, 1));
    return usage.violations;
  };
  require(violations(0.02, 0.3, 0.31) == 0, "a restart with a lead-in is accepted");
  require(violations(0.02, 0.01, 0.31) > 0, "one without is not");
  require(violations(0.3, 0.3, 0.31) > 0, "nor one that is too short for its gap");
  require(violations(0.02, 0.3, 0.1) > 0, "nor one that is not waited for");
}

}  // namespace

int main(int count, char** words) {
  const long chunks = count > 1 ? std::strtol(words[1], nullptr, 10) : 12000;
  Dice dice(count > 2 ? static_cast<unsigned>(std::strtoul(words[2], nullptr, 10)) : 2);
  checkerSeesViolations();
  checkerWantsALeadIn();
  Tally tally;
  while (tally.chunks < chunks) {
    const Cell cell = drawCell(dice);
    attack(cell, cell.settings, chunks - tally.chunks, dice, tally);
  }

  const Usage& usage = tally.usage;
  std::printf("%ld chunks, %ld refused, %ld stops, %ld commands, %ld violations\nnearest to each limit (1 is at it):",
              tally.chunks, tally.refused, tally.stops, tally.commands, usage.violations);
  for (std::size_t limit = 0; limit < Usage::kEndsAtRest; ++limit)
    std::printf(" %s %.4f", Usage::kNames[limit], usage.most[limit]);
  std::printf("\n");
  require(usage.violations == 0, "no command is beyond a limit");
  if (chunks < 100000) return 0;
  for (const auto limit : {Usage::kVelocity, Usage::kAcceleration, Usage::kJerk, Usage::kSpeed, Usage::kLead}) {
    require(usage.most[limit] > 0.9, "the attacks reach each limit on motion");
  }
  for (const auto limit : {Usage::kRange, Usage::kWorkspace, Usage::kTable, Usage::kKeepOut}) {
    require(usage.most[limit] > 0.995, "the attacks reach each boundary");
  }
}
