#include "resize.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace pawl::vision {
namespace {

constexpr int kFractionBits = 22;

/// The source pixels that make one output pixel, with weights in fixed point.
struct Taps {
  std::ptrdiff_t first;
  std::vector<int> weights;

  [[nodiscard]] std::uint8_t apply(const std::uint8_t* line, std::ptrdiff_t step) const {
    int total = 1 << (kFractionBits - 1);
    std::ptrdiff_t at = first * step;
    for (const int weight : weights) {
      total += weight * line[at];
      at += step;
    }
    return static_cast<std::uint8_t>(std::min(total >> kFractionBits, 255));
  }
};

/// A triangle filter, widened when it shrinks so that every source pixel counts.
std::vector<Taps> triangle(int from, int to) {
  const double scale = static_cast<double>(from) / to;
  const double reach = std::max(scale, 1.0);
  std::vector<Taps> all;
  for (int i = 0; i < to; ++i) {
    const double centre = (i + 0.5) * scale;
    const int first = std::max(0, static_cast<int>(std::lround(centre - reach)));
    const int end = std::min(from, static_cast<int>(std::lround(centre + reach)));
    const auto height = [&](int x) { return std::max(0.0, 1 - std::fabs(x + 0.5 - centre) / reach); };
    double total = 0;
    for (int x = first; x < end; ++x) total += height(x);
    Taps& taps = all.emplace_back(Taps{first, {}});
    for (int x = first; x < end; ++x) {
      taps.weights.push_back(static_cast<int>(std::lround(height(x) / total * (1 << kFractionBits))));
    }
  }
  return all;
}

void packRow(const Image& image, int y, bool mirrored, std::uint8_t* out) {
  const std::ptrdiff_t channels = channelsOf(image.encoding);
  const int green = channels == 1 ? 0 : 1;
  const int red = image.blueFirst() ? 2 : 0;
  const int blue = 2 * green - red;
  const std::uint8_t* row = image.row(y);
  for (int x = 0, width = image.width; x < width; ++x) {
    const std::uint8_t* pixel = row + (mirrored ? width - 1 - x : x) * channels;
    *out++ = pixel[red];
    *out++ = pixel[green];
    *out++ = pixel[blue];
  }
}

}  // namespace

void packRgb(const Image& image, std::uint8_t* out) {
  for (int y = 0; y < image.height; ++y) packRow(image, y, false, out + std::ptrdiff_t{3} * y * image.width);
}

void resizeWithPad(const Image& image, int size, bool rotate180, std::uint8_t* out) {
  const double ratio = static_cast<double>(std::max(image.width, image.height)) / size;
  const int width = std::clamp(static_cast<int>(image.width / ratio), 1, size);
  const int height = std::clamp(static_cast<int>(image.height / ratio), 1, size);
  const std::ptrdiff_t pitch = std::ptrdiff_t{3} * width;

  std::vector<std::uint8_t> row(std::size_t{3} * image.width);
  std::vector<std::uint8_t> narrowed(pitch * image.height);
  const std::vector<Taps> across = triangle(image.width, width);
  std::uint8_t* next = narrowed.data();
  for (int y = 0; y < image.height; ++y) {
    packRow(image, rotate180 ? image.height - 1 - y : y, rotate180, row.data());
    for (const Taps& taps : across) {
      for (int channel = 0; channel < 3; ++channel) *next++ = taps.apply(&row[channel], 3);
    }
  }

  std::fill_n(out, std::size_t{3} * size * size, 0);
  std::ptrdiff_t y = (size - height) / 2;
  for (const Taps& taps : triangle(image.height, height)) {
    std::uint8_t* line = out + 3 * (y++ * size + (size - width) / 2);
    for (std::ptrdiff_t i = 0; i < pitch; ++i) line[i] = taps.apply(&narrowed[i], pitch);
  }
}

}  // namespace pawl::vision
