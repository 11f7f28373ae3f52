// `step` and `tick` never allocate, whatever they are asked. ASan's hook sees `malloc` as well as `new`.
#include <memory>

#include "../../native/reflex/reflex.hpp"
#include "hostile.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitiser's own name, which GCC ships no header for.
extern "C" int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*, std::size_t),
                                                         void (*)(const volatile void*));

namespace {

using namespace pawl;
using namespace pawl::test;

volatile long allocations = 0;

void askSomething(Reflex& reflex, Dice& dice, double now, std::uint32_t epoch) {
  const auto kind = static_cast<Request::Kind>(1 + dice.below(static_cast<std::size_t>(Request::Kind::Judge)));
  reflex.request(kind, [&](Request& request) {
    request.ticket = 1;
    request.code = static_cast<FaultCode>(dice.below(kFaults.size()));
    request.value = kind == Request::Kind::Watch ? now + dice.between(0, 0.2) : 0.03;
    request.plan.count = 2;
    request.look = {0, epoch, {Claim{Witness::Person, Stance::Supports, now}}, 1};
  });
}

}  // namespace

int main() {
  __sanitizer_install_malloc_and_free_hooks([](const volatile void*, std::size_t) { allocations = allocations + 1; },
                                            [](const volatile void*) {});
  Cell cell = sevenJoints();
  cell.settings.limits.forceNewtons = 60;
  cell.settings.output = {false, kInfinity, 0.3, true, true, WrenchFrame::Tool};
  const auto reflex = std::make_unique<Reflex>(cell.settings);
  require(allocations > 0, "the hook counts allocations");

  Dice dice(3);
  Attacker attacker(cell, dice);
  Command command;
  Joints arm = cell.home;
  std::uint32_t epoch = 0;
  std::array<long, 4> events{};
  long sent = 0;
  allocations = 0;
  for (int step = 0; step < 6000; ++step) {
    const double now = step * 0.004;
    Sample sample{now, dice.chance(0.5) ? 0.04 : 0.0401, {0, 0, step % 700 > 680 ? 90.0 : 0.0}, arm, {}};
    if (dice.chance(0.01)) sample.positions[dice.below(7)] = dice.poison();
    if (dice.chance(0.01)) sample.efforts[dice.below(7)] = dice.poison();
    if (const auto body = reflex->body()) {
      reflex->renewLease(now);
      reflex->request(Request::Kind::Follow, [&](Request& request) {
        attacker.fill(request.chunk, *body, now);
        request.chunk.epoch = epoch;
      });
    }
    for (int burst = step == 3000 ? 100 : static_cast<int>(dice.chance(0.05)); burst > 0; --burst)
      askSomething(*reflex, dice, now, epoch);

    reflex->step(sample, now, command);
    if (command.send) {
      arm = command.motion.position;
      ++sent;
    }
    reflex->tick(now + 0.001, command);
    while (const auto event = reflex->nextEvent()) {
      ++events[static_cast<std::size_t>(event->kind)];
      if (event->kind == Event::Kind::Answer) epoch = event->ruling.epoch;
      if (event->kind == Event::Kind::Cleared) ++epoch;
    }
  }
  require(allocations == 0, "nothing is allocated");
  require(sent > 1000 && isFinite(arm), "the arm was driven");
  for (const long count : events) require(count > 0, "every kind of event occurred");
}
