#include "chain.hpp"

#include <tuple>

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

using Pair = double __attribute__((vector_size(16)));

/// A `Vec3` whose x and y share a register, on x86 and on ARM. Its arithmetic is the same to the last bit.
struct Packed {
  Pair xy;
  double z;
};

Packed pack(const Vec3& v) noexcept { return {Pair{v.x, v.y}, v.z}; }
Vec3 unpack(const Packed& v) noexcept { return {v.xy[0], v.xy[1], v.z}; }
Packed operator+(const Packed& a, const Packed& b) noexcept { return {a.xy + b.xy, a.z + b.z}; }
Packed operator-(const Packed& a, const Packed& b) noexcept { return {a.xy - b.xy, a.z - b.z}; }
Packed operator*(const Packed& a, double k) noexcept { return {a.xy * k, a.z * k}; }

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
  // Ahead of the chain, whose products would otherwise be spilled for each call into the maths library.
  Joints sines{};
  Joints cosines{};
  for (std::size_t j = 0; j < size(); ++j) {
    const double angle = q[j];
    sines[j] = std::sin(angle);
    cosines[j] = std::cos(angle);
  }
  Packed x = pack(origins_[0].axes.x);
  Packed y = pack(origins_[0].axes.y);
  Packed z = pack(origins_[0].axes.z);
  Packed origin = pack(origins_[0].origin);
  for (std::size_t j = 0;;) {
    if (joint(j).prismatic) {
      origin = origin + z * q[j];
    } else {
      std::tie(x, y) = std::pair{x * cosines[j] + y * sines[j], y * cosines[j] - x * sines[j]};
    }
    frames[j] = {{unpack(x), unpack(y), unpack(z)}, unpack(origin)};
    if (++j == size()) return;
    const auto turned = [x, y, z](const Vec3& v) { return x * v.x + y * v.y + z * v.z; };
    origin = origin + turned(origins_[j].origin);
    x = turned(origins_[j].axes.x);
    y = turned(origins_[j].axes.y);
    z = turned(origins_[j].axes.z);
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
