#include "inverse.hpp"

namespace pawl {
namespace {

constexpr double kWeakShareOfReach = 0.05;
constexpr double kWeakTurn = 0.2;

/// `A Bᵀ`.
Mat3 outer(const Columns& a, const Columns& b) noexcept {
  Mat3 sum{{}, {}, {}};
  for (std::size_t j = 0; j < kMaxJoints; ++j) {
    sum = {sum.x + a[j] * b[j].x, sum.y + a[j] * b[j].y, sum.z + a[j] * b[j].z};
  }
  return sum;
}

Mat3 adjugateOfSymmetric(const Mat3& m) noexcept { return {cross(m.y, m.z), cross(m.z, m.x), cross(m.x, m.y)}; }

}  // namespace

Mat3 dampedGramInverse(const Columns& columns, double weak) noexcept {
  Mat3 gram = outer(columns, columns);
  Mat3 adjugate = adjugateOfSymmetric(gram);
  // The determinant over the adjugate's trace is within a factor of three below the smallest eigenvalue.
  const double smallest = dot(gram.x, adjugate.x) / (adjugate.x.x + adjugate.y.y + adjugate.z.z + 1e-12);
  const double damping = weak * weak - std::max(smallest, 0.0);
  if (damping > 0) {
    gram.x.x += damping;
    gram.y.y += damping;
    gram.z.z += damping;
    adjugate = adjugateOfSymmetric(gram);
  }
  const double k = 1 / dot(gram.x, adjugate.x);
  return {adjugate.x * k, adjugate.y * k, adjugate.z * k};
}

Inverse::Inverse(const Jacobian& jacobian, double reach) noexcept
    : jacobian_(jacobian),
      reach_(reach),
      linearInverse_(dampedGramInverse(jacobian.linear, kWeakShareOfReach * reach)) {
  // A nearly undamped inverse here, or a turn that cannot be made would leak into position.
  const Mat3 exact = dampedGramInverse(jacobian.linear, kWeakShareOfReach * reach / 4);
  const Mat3 turnPerShift = outer(jacobian.angular, jacobian.linear) * exact;
  for (std::size_t j = 0; j < kMaxJoints; ++j) spare_[j] = jacobian.angular[j] - turnPerShift * jacobian.linear[j];
  spareInverse_ = dampedGramInverse(spare_, kWeakTurn);
}

Joints Inverse::solve(const Vec3& shift, const Vec3& turn) const noexcept {
  const Joints first = project(jacobian_.linear, linearInverse_ * shift);
  return plus(first, project(spare_, spareInverse_ * (turn - jacobian_.angular * first)), 1);
}

Joints Inverse::solveWithin(const Vec3& shift, const Vec3& turn, const Joints& least,
                            const Joints& most) const noexcept {
  Joints motion = solve(shift, turn);
  Joints stopped{};
  Jacobian free = jacobian_;
  for (std::size_t round = 0; round < kMaxJoints; ++round) {
    std::size_t worst = 0;
    double excess = 0;
    for (std::size_t j = 0; j < kMaxJoints; ++j) {
      const double beyond = std::max(least[j] - motion[j], motion[j] - most[j]);
      if (beyond > excess) {
        excess = beyond;
        worst = j;
      }
    }
    if (excess <= 0) break;
    stopped[worst] = motion[worst] < least[worst] ? least[worst] : most[worst];
    free.linear[worst] = free.angular[worst] = {};
    const Inverse rest(free, reach_);
    motion = plus(stopped, rest.solve(shift - jacobian_.linear * stopped, turn - jacobian_.angular * stopped), 1);
  }
  return motion;
}

}  // namespace pawl
