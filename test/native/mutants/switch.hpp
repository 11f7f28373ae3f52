// Comes before each source of a program that holds mutants.
#pragma once

#include <sys/resource.h>
#include <sys/time.h>

#include <cstdlib>

/// Zero for none. A mutant may loop for ever, so it gets so much processor time, which a busy machine does not use up.
inline const int pawl_mutant = [] {
  const long micros = 1000 * std::atol(std::getenv("PAWL_MUTANT_MS"));
  const itimerval limit{{}, {micros / 1'000'000, micros % 1'000'000}};
  setitimer(ITIMER_VIRTUAL, &limit, nullptr);
  const rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);
  return std::atoi(std::getenv("PAWL_MUTANT"));
}();
