#pragma once

#include <array>
#include <optional>
#include <vector>

#include "patch.hpp"
#include "plane.hpp"

namespace pawl::vision {

struct Track {
  /// Where the point was last seen.
  Point at;
  bool ok;
};

/// Pyramidal Lucas-Kanade with a forward-backward check. It keeps its memory between calls and nothing else.
class Tracker {
 public:
  /// `images` is not empty and all have one size. `window` is odd, from `kMinWindow` to `kMaxWindow`.
  [[nodiscard]] std::vector<Track> track(const std::vector<Image>& images, const std::vector<Point>& points,
                                         int window);

 private:
  static constexpr int kMaxLevels = 4;
  using Pyramid = std::array<Plane, kMaxLevels>;

  /// One point from one image to the next.
  struct Step {
    Point motion;
    float cost;
  };

  void build(Pyramid& pyramid, const Image& image, int window);
  Point coarseGuess(Patch& patch, const Pyramid& from, const Pyramid& to, Point point) const;
  std::optional<Step> find(Patch& patch, const Pyramid& from, const Pyramid& to, Point point, Step last) const;

  Pyramid before_;
  Pyramid after_;
  int levels_ = 0;
  /// What the noise of two images adds to the cost of a true match.
  float noiseCost_ = 0;
};

}  // namespace pawl::vision
