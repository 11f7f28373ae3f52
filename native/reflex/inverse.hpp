#pragma once

#include "chain.hpp"

namespace pawl {

/// `(A Aᵀ + damping)⁻¹` for three rows `A`. Damping sets in only once a singular value falls below `weak`.
[[nodiscard]] Mat3 dampedGramInverse(const Columns& columns, double weak) noexcept;

/// Damped inverse kinematics at one pose. Position comes first, and orientation gets the freedom that is left.
class Inverse {
 public:
  /// @param reach the arm's, which sets how near a singularity damping begins.
  Inverse(const Jacobian& jacobian, double reach) noexcept;

  /// The joint motion for a small shift and turn of the tool.
  [[nodiscard]] Joints solve(const Vec3& shift, const Vec3& turn) const noexcept;
  /// The same, between `least` and `most`: a joint that runs out of room stops there and the others make up for it.
  [[nodiscard]] Joints solveWithin(const Vec3& shift, const Vec3& turn, const Joints& least,
                                   const Joints& most) const noexcept;
  [[nodiscard]] const Jacobian& jacobian() const noexcept { return jacobian_; }

 private:
  Jacobian jacobian_;
  double reach_;
  Mat3 linearInverse_;
  /// The angular rows, less the part that would also shift the tool.
  Columns spare_{};
  Mat3 spareInverse_;
};

}  // namespace pawl
