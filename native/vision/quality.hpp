#pragma once

#include "image.hpp"

namespace pawl::vision {

/// Both from 0 to 1.
struct Quality {
  double brightness;
  double texturedShare;
};

[[nodiscard]] Quality measureQuality(const Image& image);

}  // namespace pawl::vision
