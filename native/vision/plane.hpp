#pragma once

#include <cstddef>
#include <vector>

#include "image.hpp"

namespace pawl::vision {

/// Grey levels from 0 to 255, inside a margin that repeats the edge, so that loops over a window test no bounds.
/// Past the right margin, a row can be read for two more vectors.
class Plane {
 public:
  /// Both keep the memory that the plane has. The margin is at least 2.
  void setGrey(const Image& image, int margin);
  void setHalfOf(const Plane& finer);

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] std::ptrdiff_t stride() const { return stride_; }
  [[nodiscard]] const float* at(int x, int y) const { return values_.data() + (y + margin_) * stride_ + x + margin_; }

  /// False for NaN too.
  [[nodiscard]] bool contains(Point p) const {
    return p.x >= -0.5F && p.y >= -0.5F && p.x <= static_cast<float>(width_) - 0.5F &&
           p.y <= static_cast<float>(height_) - 0.5F;
  }

  /// The sensor's noise, as a standard deviation in grey levels.
  [[nodiscard]] float noise() const;

 private:
  void resize(int width, int height, int margin);
  void fillMargin();
  float* row(int y) { return values_.data() + (y + margin_) * stride_ + margin_; }

  int width_ = 0;
  int height_ = 0;
  int margin_ = 0;
  std::ptrdiff_t stride_ = 0;
  std::vector<float> values_;
  std::vector<float> scratch_;
};

}  // namespace pawl::vision
