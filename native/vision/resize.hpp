#pragma once

#include <cstdint>

#include "image.hpp"

namespace pawl::vision {

/// Writes `width * height * 3` bytes.
void packRgb(const Image& image, std::uint8_t* out);

/// Scales to fit a square and centres on black, as openpi does with Pillow's bilinear filter. Writes `size * size * 3`
/// bytes.
void resizeWithPad(const Image& image, int size, bool rotate180, std::uint8_t* out);

}  // namespace pawl::vision
