#pragma once

#include <cstddef>
#include <cstdint>

namespace pawl::vision {

enum class Encoding { kRgb, kBgr, kRgba, kBgra, kMono };

constexpr int channelsOf(Encoding encoding) {
  if (encoding == Encoding::kMono) return 1;
  return encoding == Encoding::kRgb || encoding == Encoding::kBgr ? 3 : 4;
}

/// Borrowed pixels, at least one of them.
struct Image {
  const std::uint8_t* data;
  int width;
  int height;
  std::size_t stride;
  Encoding encoding;

  [[nodiscard]] const std::uint8_t* row(int y) const { return data + stride * static_cast<std::size_t>(y); }
  [[nodiscard]] bool blueFirst() const { return encoding == Encoding::kBgr || encoding == Encoding::kBgra; }
};

/// In pixels, with (0, 0) at the centre of the top left one.
struct Point {
  float x;
  float y;
};

constexpr Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
constexpr Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
constexpr Point operator*(Point a, float k) { return {a.x * k, a.y * k}; }
constexpr float squared(Point a) { return a.x * a.x + a.y * a.y; }

}  // namespace pawl::vision
