#pragma once

#include "math.hpp"

namespace pawl {

/// As `ChainJoint` in src/robot/description.
struct JointSpec {
  bool prismatic = false;
  Pose origin;
  Vec3 axis{0, 0, 1};
  double lower = -kInfinity;
  double upper = kInfinity;
  double maxVelocity = kInfinity;
  double massKg = 0;
  Vec3 centreOfMass;
};

struct ChainSpec {
  std::array<JointSpec, kMaxJoints> joints{};
  std::size_t count = 0;
  /// In the last joint's frame.
  Pose tip;
};

/// Each joint's frame in the base frame, turned so that the joint moves about or along its z.
using Frames = std::array<Frame, kMaxJoints>;

/// How a point moves for each joint, by columns.
using Columns = std::array<Vec3, kMaxJoints>;

inline Vec3 operator*(const Columns& columns, const Joints& rates) noexcept {
  Vec3 sum;
  for (std::size_t j = 0; j < kMaxJoints; ++j) sum = sum + columns[j] * rates[j];
  return sum;
}

/// The transpose's product.
inline Joints project(const Columns& columns, const Vec3& direction) noexcept {
  Joints rates;
  for (std::size_t j = 0; j < kMaxJoints; ++j) rates[j] = dot(columns[j], direction);
  return rates;
}

struct Jacobian {
  Columns linear{};
  Columns angular{};
};

/// A point that a joint's frame carries.
struct Attachment {
  std::size_t joint = 0;
  Vec3 offset;
};

inline Vec3 locate(const Frames& frames, const Attachment& point) noexcept {
  return frames[point.joint] * point.offset;
}

/// The kinematics of one serial arm. Real-time once built.
class Chain {
 public:
  explicit Chain(const ChainSpec& spec) noexcept;

  [[nodiscard]] std::size_t size() const noexcept { return spec_.count; }
  [[nodiscard]] const JointSpec& joint(std::size_t index) const noexcept { return spec_.joints[index]; }
  /// @param point in the URDF's frame for that joint.
  [[nodiscard]] Attachment attach(std::size_t joint, const Vec3& point) const noexcept;

  void place(const Joints& q, Frames& frames) const noexcept;
  [[nodiscard]] Pose tool(const Frames& frames) const noexcept;
  [[nodiscard]] Pose toolAt(const Joints& q) const noexcept;
  [[nodiscard]] Jacobian jacobian(const Frames& frames) const noexcept;
  [[nodiscard]] Columns columns(const Frames& frames, const Attachment& point) const noexcept;
  /// The torques that hold the arm still against gravity along the base's -z.
  [[nodiscard]] Joints gravity(const Frames& frames) const noexcept;
  /// The inertia about each joint of the links beyond it, as point masses on a stretched arm.
  [[nodiscard]] Joints stretchedInertia() const noexcept;
  /// No pose puts the tool farther than this from the first joint, sliding joints aside.
  [[nodiscard]] double reach() const noexcept;

 private:
  ChainSpec spec_;
  std::array<Mat3, kMaxJoints> toJoint_{};
  Frames origins_{};
  std::array<Vec3, kMaxJoints> centres_{};
  Frame tip_;
};

}  // namespace pawl
