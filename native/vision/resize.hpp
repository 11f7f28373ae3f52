#pragma once

#include <cstdint>

#include "image.hpp"

namespace pawl::vision {

/// Writes `width * height * 3` bytes.
void packRgb(const Image& image, std::uint8_t* out);

/// What becomes of a picture whose shape is not the one wanted.
enum class Fit { kPad, kCrop, kStretch };
enum class Filter { kBilinear, kLanczos };

struct Framing {
  int width;
  int height;
  Fit fit = Fit::kPad;
  Filter filter = Filter::kBilinear;
  /// The central share of the area that is kept.
  double keptArea = 1;
  /// These two come before the scaling. Both together are half a turn.
  bool mirrored = false;
  bool upsideDown = false;
  /// All of red, then green, then blue.
  bool planar = false;
};

/// Scales with the weights and the rounding of Pillow, which openpi uses. Writes `width * height * 3` bytes of RGB.
void resize(const Image& image, const Framing& framing, std::uint8_t* out);

}  // namespace pawl::vision
