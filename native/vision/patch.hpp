#pragma once

#include <array>
#include <limits>

#include "lanes.hpp"
#include "plane.hpp"

namespace pawl::vision {

constexpr int kMinWindow = 5;
constexpr int kMaxWindow = 31;
/// How far `Patch::search` looks along each axis.
constexpr int kSearchRadius = 19;

struct Match {
  Point at{};
  /// The mean squared difference in grey levels, with most of a change in brightness forgiven.
  float cost = std::numeric_limits<float>::infinity();
};

/// The window round one point, and the ways to find it in another plane. Planes need a margin of `marginFor(window)`.
class Patch {
 public:
  static constexpr int marginFor(int window) { return window / 2 + 3; }

  explicit Patch(int window);

  /// False if the point is off the plane, or the window does not fix both directions.
  [[nodiscard]] bool take(const Plane& plane, Point centre);
  /// Lucas-Kanade steps from `start`, until one is shorter than `precision`. Leaving the plane costs infinity.
  [[nodiscard]] Match refine(const Plane& plane, Point start, float precision) const;
  /// Tries every whole-pixel position near `centre`, and refines the best few.
  [[nodiscard]] Match search(const Plane& plane, Point centre, float precision) const;

  [[nodiscard]] float variance() const { return variance_; }

 private:
  static constexpr int kPitch = kMaxWindow + 1;
  using Rows = std::array<float, std::size_t{kPitch} * kMaxWindow>;

  int window_;
  /// The window's width in whole vectors; `inside_` is 1 for the columns that count.
  int columns_;
  std::array<float, kPitch> inside_{};
  Rows grey_{};
  Rows slopeX_{};
  Rows slopeY_{};
  Point meanSlope_{};
  float inverseXX_ = 0;
  float inverseXY_ = 0;
  float inverseYY_ = 0;
  float variance_ = 0;
};

}  // namespace pawl::vision
