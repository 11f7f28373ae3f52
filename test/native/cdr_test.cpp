// The CDR codec stays inside its buffers whatever the bytes say. test/robot/ros/ compares it with ROS's own encoder.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "../../native/cdr/messages.hpp"

namespace {

using namespace pawl::cdr;
using Bytes = std::vector<std::uint8_t>;
using Names = std::vector<std::string>;
using Values = std::vector<double>;

void require(bool ok, const char* what) {
  if (ok) return;
  std::printf("failed: %s\n", what);
  std::exit(1);
}

Bytes jointState(const Names& names, const Values& positions, const Values& efforts) {
  Bytes bytes(1024);
  Writer out(bytes.data(), bytes.size());
  out.write<std::int32_t>(7);
  out.write<std::uint32_t>(250'000'000);
  out.text("base");
  out.length(names.size());
  for (const std::string& name : names) out.text(name);
  out.doubles(positions.data(), positions.size());
  out.length(0);
  out.doubles(efforts.data(), efforts.size());
  // A fresh vector has no spare capacity, so the sanitizer sees a read past the message.
  return {bytes.data(), bytes.data() + out.size()};
}

std::optional<JointState> read(const Bytes& bytes) { return readJointState({bytes.data(), bytes.size()}, {"a", "bb"}); }

void matchesByName() {
  const auto state = read(jointState({"bb", "other", "a"}, {1, 2, 3}, {4, 5, NAN}));
  require(state && state->present == 3 && state->stamp == 7.25, "both joints are found");
  require(state->positions[0] == 3 && state->positions[1] == 1, "positions follow the names");
  require(std::isnan(state->efforts[0]) && state->efforts[1] == 4, "efforts follow the names");
  require(read(jointState({"a", "bb"}, {INFINITY, 2}, {}))->present == 2, "an infinite position is absent");
  require(read(jointState({"a", "bb"}, {}, {1, 2}))->present == 0, "efforts alone give no joint");
  require(std::isnan(read(jointState({"a", "bb"}, {1, 2}, {1}))->efforts[0]), "misaligned efforts are dropped");
  require(!read(jointState({"a", "bb"}, {1}, {})), "misaligned positions are malformed");
  require(!read(jointState({"a", "a"}, {1, 2}, {})), "a joint named twice is malformed");
}

void survivesDamage() {
  const Bytes whole = jointState({"bb", "other", "a"}, {1, 2, 3}, {4, 5, 6});
  for (std::size_t size = 0; size < whole.size(); ++size) {
    require(!read(Bytes(whole.data(), whole.data() + size)), "every shortened message is malformed");
  }
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 100'000; ++round) {
    Bytes bytes = whole;
    for (auto flips = 1 + random() % 4; flips > 0; --flips) {
      bytes[random() % bytes.size()] = static_cast<std::uint8_t>(random() % 2 == 0 ? 0xFF : random());
    }
    static_cast<void>(readWrench({bytes.data(), bytes.size()}));
    const auto state = read(bytes);
    if (!state) continue;
    ++accepted;
    for (std::size_t slot = 0; slot < kMaxNames; ++slot) {
      require((state->present >> slot & 1) == 0 || std::isfinite(state->positions[slot]), "a present joint is finite");
    }
  }
  require(accepted > 1000, "the damage often leaves a readable message");
}

void writesWithinItsBuffer() {
  const Values points = {0.5, 1, 2, 3, 0.5, 4, 0, 0};
  Bytes roomy(1024);
  Writer measured(roomy.data(), roomy.size());
  writeTrajectory(measured, {}, {"a"}, points.data(), 2);
  for (std::size_t size = 0; size <= measured.size(); ++size) {
    Bytes bytes(size);
    Writer out(bytes.data(), size);
    writeTrajectory(out, {}, {"a"}, points.data(), 2);
    require(out.size() == (size == measured.size() ? size : 0), "a message that does not fit has no length");
  }
  std::uint32_t nanos = 0;
  std::memcpy(&nanos, roomy.data() + measured.size() - sizeof nanos, sizeof nanos);
  require(nanos == 500'000'001, "equal times are made to increase");
}

}  // namespace

int main() {
  matchesByName();
  survivesDamage();
  writesWithinItsBuffer();
}
