#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "image.hpp"

namespace pawl::vision {

/// Shi-Tomasi corners above the sensor's noise, strongest first, but those deep inside the mask before those near
/// its outline. `mask` is null, or one byte a pixel without padding.
[[nodiscard]] std::vector<Point> findCorners(const Image& image, const std::uint8_t* mask, std::size_t maxPoints,
                                             float minDistance);

}  // namespace pawl::vision
