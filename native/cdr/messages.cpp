#include "messages.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pawl::cdr {
namespace {

constexpr std::uint32_t kAbsent = std::numeric_limits<std::uint32_t>::max();
constexpr std::int64_t kNanosPerSecond = 1'000'000'000;

/// For each wanted joint, its index in the message.
using Places = std::array<std::uint32_t, kMaxNames>;

double readTime(Reader& in) noexcept {
  const double seconds = in.read<std::int32_t>();
  return seconds + in.read<std::uint32_t>() * 1e-9;
}

double readHeader(Reader& in) noexcept {
  const double stamp = readTime(in);
  in.text();
  return stamp;
}

/// Reads a whole sequence and gives its length. `values` are NaN unless it has one value for each name.
std::uint32_t readByName(Reader& in, std::uint32_t nameCount, const Places& places,
                         std::array<double, kMaxNames>& values) noexcept {
  values.fill(std::numeric_limits<double>::quiet_NaN());
  const auto count = in.read<std::uint32_t>();
  for (std::uint32_t index = 0; index < count && in.ok(); ++index) {
    const auto value = in.read<double>();
    if (count != nameCount || !std::isfinite(value)) continue;
    for (std::size_t slot = 0; slot < kMaxNames; ++slot) {
      if (places[slot] == index) values[slot] = value;
    }
  }
  return count;
}

/// Saturates at what a ROS time can hold.
std::int64_t toNanos(double seconds) noexcept {
  constexpr double kLatest = std::numeric_limits<std::int32_t>::max() - 1;
  return seconds > 0 ? std::llround(std::min(seconds, kLatest) * 1e9) : 0;
}

void writeTime(Writer& out, std::int64_t nanos) noexcept {
  out.write(static_cast<std::int32_t>(nanos / kNanosPerSecond));
  out.write(static_cast<std::uint32_t>(nanos % kNanosPerSecond));
}

}  // namespace

std::optional<JointState> readJointState(Reader in, const std::vector<std::string>& names) noexcept {
  JointState state;
  state.stamp = readHeader(in);
  const std::size_t wanted = std::min(names.size(), kMaxNames);
  Places places;
  places.fill(kAbsent);
  const auto nameCount = in.read<std::uint32_t>();
  for (std::uint32_t index = 0; index < nameCount && in.ok(); ++index) {
    const std::string_view name = in.text();
    for (std::size_t slot = 0; slot < wanted; ++slot) {
      if (name != names[slot]) continue;
      if (places[slot] != kAbsent) return std::nullopt;
      places[slot] = index;
    }
  }
  std::array<double, kMaxNames> velocities{};
  const std::uint32_t positionCount = readByName(in, nameCount, places, state.positions);
  readByName(in, nameCount, places, velocities);
  readByName(in, nameCount, places, state.efforts);
  if (!in.ok() || (positionCount != 0 && positionCount != nameCount)) return std::nullopt;
  for (std::size_t slot = 0; slot < wanted; ++slot) {
    if (std::isfinite(state.positions[slot])) state.present |= 1U << slot;
  }
  return state;
}

std::optional<Wrench> readWrench(Reader in) noexcept {
  Wrench wrench;
  wrench.stamp = readHeader(in);
  for (double& part : wrench.force) part = in.read<double>();
  for (int torque = 0; torque < 3; ++torque) in.read<double>();
  return in.ok() ? std::optional(wrench) : std::nullopt;
}

std::optional<double> readClock(Reader in) noexcept {
  const double time = readTime(in);
  return in.ok() ? std::optional(time) : std::nullopt;
}

void writeTrajectory(Writer& out, Stamp stamp, const std::vector<std::string>& names, const double* points,
                     std::size_t count) noexcept {
  writeTime(out, toNanos(stamp.whole) + toNanos(std::min(stamp.fraction, 1.0)));
  out.text("");
  out.length(names.size());
  for (const std::string& name : names) out.text(name);
  out.length(count);
  const std::size_t joints = names.size();
  std::int64_t nanos = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const double* point = points + index * (1 + 3 * joints);
    for (std::size_t block = 0; block < 3; ++block) out.doubles(point + 1 + block * joints, joints);
    out.length(0);  // No efforts.
    // A controller rejects the whole message, stop and all, if two times round to the same nanosecond.
    nanos = std::max(nanos + 1, toNanos(point[0]));
    writeTime(out, nanos);
  }
}

void writePose(Writer& out, double stamp, std::string_view frame, const std::array<double, 7>& pose) noexcept {
  writeTime(out, toNanos(stamp));
  out.text(frame);
  for (const double part : pose) out.write(part);
}

void writeTwist(Writer& out, double stamp, std::string_view frame, const std::array<double, 6>& twist) noexcept {
  writeTime(out, toNanos(stamp));
  out.text(frame);
  for (const double part : twist) out.write(part);
}

void writeValues(Writer& out, const double* values, std::size_t count) noexcept {
  out.length(0);
  out.write<std::uint32_t>(0);
  out.doubles(values, count);
}

void writeValue(Writer& out, double value) noexcept { writeValues(out, &value, 1); }

}  // namespace pawl::cdr
