// libFuzzer's entry to native/cdr. The bytes are read as each message, and are then the values of a written one.
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "../../native/cdr/messages.hpp"

namespace {

using namespace pawl::cdr;

void require(bool ok, const char* what) {
  if (ok) return;
  std::fprintf(stderr, "failed: %s\n", what);
  std::abort();
}

bool same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

void reads(const Reader& in, const std::vector<std::string>& names) {
  if (const auto time = readClock(in)) require(std::isfinite(*time), "a clock is finite");
  if (const auto wrench = readWrench(in)) require(std::isfinite(wrench->stamp), "a wrench's stamp is finite");
  const auto state = readJointState(in, names);
  if (!state) return;
  require(std::isfinite(state->stamp) && state->present >> names.size() == 0, "only wanted joints are present");
  for (std::size_t slot = 0; slot < kMaxNames; ++slot) {
    const bool present = (state->present >> slot & 1U) != 0;
    require(present ? std::isfinite(state->positions[slot]) : std::isnan(state->positions[slot]), "a position");
    require(!std::isinf(state->efforts[slot]), "an effort is finite or not measured");
  }
}

std::int64_t nanosIn(Reader& in) {
  const std::int64_t seconds = in.read<std::int32_t>();
  const auto nanos = in.read<std::uint32_t>();
  require(seconds >= 0 && nanos < 1'000'000'000, "a written time is valid");
  return seconds * 1'000'000'000 + nanos;
}

/// `values` are a stamp in two parts, and then points.
void trajectoryComesBack(const std::vector<double>& values, const std::vector<std::string>& names, std::size_t room) {
  const std::size_t width = 1 + 3 * names.size();
  const std::size_t count = (values.size() - 2) / width;
  std::vector<std::uint8_t> bytes(room);
  Writer out(bytes.data(), room);
  writeTrajectory(out, {values[0], values[1]}, names, values.data() + 2, count);
  if (out.size() == 0) return;

  Reader in(bytes.data(), out.size());
  nanosIn(in);
  require(in.text().empty() && in.read<std::uint32_t>() == names.size(), "the header");
  for (const std::string& name : names) require(in.text() == name, "the names");
  require(in.read<std::uint32_t>() == count, "the points");
  std::int64_t before = 0;
  for (std::size_t point = 0; point < count; ++point) {
    for (std::size_t at = 0; at + 1 < width; ++at) {
      if (at % names.size() == 0) require(in.read<std::uint32_t>() == names.size(), "a block's length");
      require(same(in.read<double>(), values[3 + point * width + at]), "a value");
    }
    require(in.read<std::uint32_t>() == 0, "no efforts");
    const std::int64_t nanos = nanosIn(in);
    require(nanos > before, "times increase");
    before = nanos;
  }
  require(in.ok() && (in.read<std::uint8_t>(), !in.ok()), "nothing is missing or left over");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const std::vector<std::string> kNames{"a", "bb", "finger"};
  reads({bytes, size}, kNames);
  std::vector<double> values(size / sizeof(double));
  if (values.size() < 2) return 0;
  std::memcpy(values.data(), bytes, values.size() * sizeof(double));
  trajectoryComesBack(values, kNames, size * bytes[size - 1] / 64);
  return 0;
}
