#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>

namespace pawl {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNotMeasured = std::numeric_limits<double>::quiet_NaN();
inline constexpr std::size_t kMaxJoints = 7;

/// One value a joint. Entries past the chain's last joint are zero, so loops need not know its length.
using Joints = std::array<double, kMaxJoints>;

inline double largest(const Joints& values) noexcept {
  double most = 0;
  for (const double value : values) most = std::max(most, std::abs(value));
  return most;
}

/// `a + k * b`.
inline Joints plus(const Joints& a, const Joints& b, double k) noexcept {
  Joints sum;
  for (std::size_t j = 0; j < kMaxJoints; ++j) sum[j] = a[j] + k * b[j];
  return sum;
}

inline Joints minus(const Joints& a, const Joints& b) noexcept { return plus(a, b, -1); }

inline Joints scaled(Joints values, double k) noexcept {
  for (double& value : values) value *= k;
  return values;
}

/// Shrinks every entry alike, which keeps the direction of motion.
inline Joints capped(const Joints& values, double limit) noexcept {
  const double most = largest(values);
  return most > limit ? scaled(values, limit / most) : values;
}

inline bool isFinite(const Joints& values) noexcept {
  return std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); });
}

struct Vec3 {
  double x = 0;
  double y = 0;
  double z = 0;
};

inline Vec3 operator+(const Vec3& a, const Vec3& b) noexcept { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(const Vec3& a, const Vec3& b) noexcept { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(const Vec3& a, double k) noexcept { return {a.x * k, a.y * k, a.z * k}; }
inline double dot(const Vec3& a, const Vec3& b) noexcept { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double norm(const Vec3& a) noexcept { return std::sqrt(dot(a, a)); }
inline bool isFinite(const Vec3& a) noexcept { return std::isfinite(dot(a, a)); }

inline Vec3 cross(const Vec3& a, const Vec3& b) noexcept {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline Vec3 capped(const Vec3& a, double limit) noexcept {
  const double length = norm(a);
  return length > limit ? a * (limit / length) : a;
}

/// By columns; a rotation's are the turned x, y and z axes.
struct Mat3 {
  Vec3 x{1, 0, 0};
  Vec3 y{0, 1, 0};
  Vec3 z{0, 0, 1};
};

inline Vec3 operator*(const Mat3& m, const Vec3& v) noexcept { return m.x * v.x + m.y * v.y + m.z * v.z; }
inline Mat3 operator*(const Mat3& a, const Mat3& b) noexcept { return {a * b.x, a * b.y, a * b.z}; }

inline Mat3 transposed(const Mat3& m) noexcept {
  return {{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}

struct Quaternion {
  double w = 1;
  Vec3 v;
};

inline Quaternion operator*(const Quaternion& a, const Quaternion& b) noexcept {
  return {a.w * b.w - dot(a.v, b.v), b.v * a.w + a.v * b.w + cross(a.v, b.v)};
}

inline double norm(const Quaternion& q) noexcept { return std::sqrt(q.w * q.w + dot(q.v, q.v)); }

inline Quaternion normalised(const Quaternion& q) noexcept {
  const double k = 1 / norm(q);
  return {q.w * k, q.v * k};
}

inline Quaternion fromAxisAngle(const Vec3& turn) noexcept {
  const double angle = norm(turn);
  return angle < 1e-12 ? Quaternion{} : Quaternion{std::cos(angle / 2), turn * (std::sin(angle / 2) / angle)};
}

/// The shortest turn from one to the other, as an axis-angle vector along the base's axes.
inline Vec3 turnBetween(const Quaternion& from, const Quaternion& to) noexcept {
  const Quaternion q = to * Quaternion{from.w, from.v * -1};
  const double sine = norm(q.v);
  if (sine < 1e-12) return {};
  return q.v * (std::copysign(2.0, q.w) * std::atan2(sine, std::abs(q.w)) / sine);
}

inline Mat3 toMatrix(const Quaternion& q) noexcept {
  const auto turned = [&q](const Vec3& axis) {
    const Vec3 twice = cross(q.v, axis) * 2;
    return axis + twice * q.w + cross(q.v, twice);
  };
  return {turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1})};
}

/// Builds on the largest of the four parts, which keeps it exact near half turns.
inline Quaternion toQuaternion(const Mat3& m) noexcept {
  const double trace = m.x.x + m.y.y + m.z.z;
  const Vec3 skew{m.y.z - m.z.y, m.z.x - m.x.z, m.x.y - m.y.x};
  if (trace > 0) return normalised({1 + trace, skew});
  if (m.x.x >= m.y.y && m.x.x >= m.z.z) {
    return normalised({skew.x, {1 + 2 * m.x.x - trace, m.x.y + m.y.x, m.x.z + m.z.x}});
  }
  if (m.y.y >= m.z.z) return normalised({skew.y, {m.x.y + m.y.x, 1 + 2 * m.y.y - trace, m.y.z + m.z.y}});
  return normalised({skew.z, {m.x.z + m.z.x, m.y.z + m.z.y, 1 + 2 * m.z.z - trace}});
}

struct Pose {
  Vec3 position;
  Quaternion rotation;
};

/// A pose in the form that is cheap to chain.
struct Frame {
  Mat3 axes;
  Vec3 origin;
};

inline Vec3 operator*(const Frame& frame, const Vec3& point) noexcept { return frame.origin + frame.axes * point; }
inline Frame operator*(const Frame& a, const Frame& b) noexcept { return {a.axes * b.axes, a * b.origin}; }

}  // namespace pawl
