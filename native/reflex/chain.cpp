#include "chain.hpp"

namespace pawl {
namespace {

constexpr double kGravity = 9.81;

/// Some rotation that takes z to `axis`.
Mat3 withZAlong(const Vec3& axis) noexcept {
  const Vec3 side = cross(axis, std::abs(axis.x) < 0.9 ? Vec3{1, 0, 0} : Vec3{0, 1, 0});
  const Vec3 y = side * (1 / norm(side));
  return {cross(y, axis), y, axis};
}

Frame toFrame(const Pose& pose) noexcept { return {toMatrix(pose.rotation), pose.position}; }

}  // namespace

Chain::Chain(const ChainSpec& spec) noexcept : spec_(spec) {
  Frame before;
  for (std::size_t j = 0; j < size(); ++j) {
    const Mat3 turn = withZAlong(joint(j).axis);
    origins_[j] = before * toFrame(joint(j).origin) * Frame{turn, {}};
    toJoint_[j] = transposed(turn);
    centres_[j] = toJoint_[j] * joint(j).centreOfMass;
    before = {toJoint_[j], {}};
  }
  tip_ = before * toFrame(spec.tip);
}

Attachment Chain::attach(std::size_t joint, const Vec3& point) const noexcept {
  return {joint, toJoint_[joint] * point};
}

void Chain::place(const Joints& q, Frames& frames) const noexcept {
  for (std::size_t j = 0; j < size(); ++j) {
    const Frame fixed = j == 0 ? origins_[0] : frames[j - 1] * origins_[j];
    const Mat3& axes = fixed.axes;
    if (joint(j).prismatic) {
      frames[j] = {axes, fixed.origin + axes.z * q[j]};
    } else {
      const double sine = std::sin(q[j]);
      const double cosine = std::cos(q[j]);
      frames[j] = {{axes.x * cosine + axes.y * sine, axes.y * cosine - axes.x * sine, axes.z}, fixed.origin};
    }
  }
}

Pose Chain::tool(const Frames& frames) const noexcept {
  const Frame tip = frames[size() - 1] * tip_;
  return {tip.origin, toQuaternion(tip.axes)};
}

Pose Chain::toolAt(const Joints& q) const noexcept {
  Frames frames;
  place(q, frames);
  return tool(frames);
}

Columns Chain::columns(const Frames& frames, const Attachment& point) const noexcept {
  const Vec3 position = locate(frames, point);
  Columns linear{};
  for (std::size_t j = 0; j <= point.joint; ++j) {
    const Vec3& axis = frames[j].axes.z;
    linear[j] = joint(j).prismatic ? axis : cross(axis, position - frames[j].origin);
  }
  return linear;
}

Jacobian Chain::jacobian(const Frames& frames) const noexcept {
  Jacobian jacobian{columns(frames, {size() - 1, tip_.origin}), {}};
  for (std::size_t j = 0; j < size(); ++j) {
    if (!joint(j).prismatic) jacobian.angular[j] = frames[j].axes.z;
  }
  return jacobian;
}

Joints Chain::gravity(const Frames& frames) const noexcept {
  constexpr Vec3 kUp{0, 0, kGravity};
  Joints torques{};
  double mass = 0;
  Vec3 moment;
  for (std::size_t j = size(); j-- > 0;) {
    mass += joint(j).massKg;
    moment = moment + (frames[j] * centres_[j]) * joint(j).massKg;
    const Vec3 load = joint(j).prismatic ? kUp * mass : cross(moment - frames[j].origin * mass, kUp);
    torques[j] = dot(frames[j].axes.z, load);
  }
  return torques;
}

Joints Chain::stretchedInertia() const noexcept {
  Joints inertia{};
  for (std::size_t j = 0; j < size(); ++j) {
    double along = 0;
    for (std::size_t k = j; k < size(); ++k) {
      if (k > j) along += norm(origins_[k].origin);
      const double lever = joint(j).prismatic ? 1 : along + norm(centres_[k]);
      inertia[j] += joint(k).massKg * lever * lever;
    }
  }
  return inertia;
}

double Chain::reach() const noexcept {
  double length = norm(tip_.origin);
  for (std::size_t j = 1; j < size(); ++j) length += norm(origins_[j].origin);
  return length;
}

}  // namespace pawl
