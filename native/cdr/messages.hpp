#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reader.hpp"
#include "writer.hpp"

/// The ROS 2 messages of the joint and command path. Nothing here allocates. Stamps are in seconds.
namespace pawl::cdr {

/// Seven of the arm's, and the gripper's.
inline constexpr std::size_t kMaxNames = 8;

struct JointState {
  double stamp = 0;
  /// Bit `i` says that the message gave `names[i]` a finite position.
  std::uint32_t present = 0;
  /// In the order of `names`; NaN where the message has none.
  std::array<double, kMaxNames> positions{};
  std::array<double, kMaxNames> efforts{};
};

/// In two parts, because one double holds a date only to 0.2 microseconds, which a 1 kHz controller would feel.
struct Stamp {
  double whole = 0;
  double fraction = 0;
};

struct Wrench {
  double stamp = 0;
  std::array<double, 3> force{};
};

/// `sensor_msgs/JointState`, matched by name. Empty if it is cut short, names a wanted joint twice, or has positions
/// that do not line up with its names.
[[nodiscard]] std::optional<JointState> readJointState(Reader in, const std::vector<std::string>& names) noexcept;

/// `geometry_msgs/WrenchStamped`.
[[nodiscard]] std::optional<Wrench> readWrench(Reader in) noexcept;

/// `rosgraph_msgs/Clock`.
[[nodiscard]] std::optional<double> readClock(Reader in) noexcept;

/// `trajectory_msgs/JointTrajectory`, where a zero stamp means "on arrival". Each point is its seconds from the
/// stamp, then a position, a velocity and an acceleration block of `names.size()` values.
void writeTrajectory(Writer& out, Stamp stamp, const std::vector<std::string>& names, const double* points,
                     std::size_t count) noexcept;

/// `geometry_msgs/PoseStamped`, from x, y, z and then the quaternion's x, y, z, w.
void writePose(Writer& out, double stamp, std::string_view frame, const std::array<double, 7>& pose) noexcept;

/// `geometry_msgs/TwistStamped`, from the linear velocity and then the angular one.
void writeTwist(Writer& out, double stamp, std::string_view frame, const std::array<double, 6>& twist) noexcept;

/// `std_msgs/Float64MultiArray` with no layout.
void writeValues(Writer& out, const double* values, std::size_t count) noexcept;
void writeValue(Writer& out, double value) noexcept;

}  // namespace pawl::cdr
