#include "resize.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "lanes.hpp"

namespace pawl::vision {
namespace {

constexpr int kFractionBits = 22;
constexpr int kHalf = 1 << (kFractionBits - 1);
constexpr double kPi = 3.14159265358979323846;
constexpr std::ptrdiff_t kChannels = 4;
using Pixel = int __attribute__((vector_size(kChannels * sizeof(int))));

/// For each output pixel along one axis, the first of its `count` source pixels, and their weights in fixed point.
struct Taps {
  std::ptrdiff_t count;
  std::vector<int> firsts;
  std::vector<int> weights;
};

double weigh(Filter filter, double x) {
  if (filter == Filter::kBilinear) return std::max(0.0, 1 - std::fabs(x));
  if (std::fabs(x) >= 3) return 0;
  return x == 0 ? 1 : 3 * std::sin(kPi * x) * std::sin(kPi * x / 3) / (kPi * x * kPi * x);
}

/// Maps the central `span` of `from` pixels onto `to`. A filter that shrinks is widened, so that every pixel counts.
Taps tapsOf(Filter filter, int from, double span, int to, bool reversed) {
  const double scale = span / to;
  const double stretch = std::max(scale, 1.0);
  const double reach = stretch * (filter == Filter::kBilinear ? 1 : 3);
  const int count = std::min(from, static_cast<int>(std::ceil(2 * reach)));
  Taps taps{count, {}, {}};
  std::vector<double> heights(count);
  for (int i = 0; i < to; ++i) {
    const double centre = (from - span) / 2 + (i + 0.5) * scale;
    const int first = std::clamp(static_cast<int>(std::lround(centre - reach)), 0, from - count);
    double total = 0;
    for (int k = 0; k < count; ++k) total += heights[k] = weigh(filter, (first + k + 0.5 - centre) / stretch);
    if (reversed) std::reverse(heights.begin(), heights.end());
    taps.firsts.push_back(reversed ? from - count - first : first);
    for (const double height : heights) {
      taps.weights.push_back(static_cast<int>(std::lround(height / total * (1 << kFractionBits))));
    }
  }
  return taps;
}

PAWL_INLINE void widen(const std::uint8_t* __restrict bytes, std::ptrdiff_t length, int* __restrict out) {
  for (std::ptrdiff_t i = 0; i < length; ++i) out[i] = bytes[i];
}

PAWL_INLINE void narrow(const int* __restrict totals, std::ptrdiff_t length, std::uint8_t* __restrict out) {
  for (std::ptrdiff_t i = 0; i < length; ++i) {
    out[i] = static_cast<std::uint8_t>(std::clamp(totals[i] >> kFractionBits, 0, 255));
  }
}

PAWL_INLINE Pixel pixelAt(const int* channels) {
  Pixel pixel;
  std::memcpy(&pixel, channels, sizeof pixel);
  return pixel;
}

/// Scales every row, keeping the image's own channels. A lane that holds no channel is written over by the next pixel.
PAWL_VECTORISED void scaleAcross(const Image& image, const Taps& taps, std::uint8_t* out) {
  // Several rows share each weight, and their sums do not wait for one another.
  constexpr int kRows = 4;
  const std::ptrdiff_t channels = channelsOf(image.encoding);
  const std::ptrdiff_t length = channels * image.width;
  const auto pitch = channels * static_cast<std::ptrdiff_t>(taps.firsts.size());
  const std::ptrdiff_t inStep = length + kChannels;
  const std::ptrdiff_t outStep = pitch + kChannels;
  const std::ptrdiff_t count = taps.count;
  std::vector<int> rows(kRows * inStep);
  std::vector<int> totals(kRows * outStep);
  for (int top = 0; top < image.height; top += kRows) {
    const int filled = std::min(kRows, image.height - top);
    for (int r = 0; r < filled; ++r) widen(image.row(top + r), length, &rows[r * inStep]);
    const int* weight = taps.weights.data();
    const int* const start = rows.data();
    int* total = totals.data();
    for (const int first : taps.firsts) {
      std::array<Pixel, kRows> sums;
      sums.fill(Pixel{} + kHalf);
      const int* at = start + first * channels;
      for (std::ptrdiff_t k = 0; k < count; ++k, ++weight, at += channels) {
        for (int r = 0; r < kRows; ++r) sums[r] += pixelAt(at + r * inStep) * *weight;
      }
      for (int r = 0; r < kRows; ++r) std::memcpy(total + r * outStep, &sums[r], sizeof(Pixel));
      total += channels;
    }
    for (int r = 0; r < filled; ++r) narrow(&totals[r * outStep], pitch, out + (top + r) * pitch);
  }
}

PAWL_VECTORISED void scaleDown(const std::uint8_t* rows, std::ptrdiff_t pitch, const Taps& taps, std::uint8_t* out) {
  std::vector<int> totals(pitch);
  const int* weights = taps.weights.data();
  for (const int first : taps.firsts) {
    int* __restrict total = totals.data();
    std::fill_n(total, pitch, kHalf);
    for (std::ptrdiff_t k = 0; k < taps.count; ++k) {
      const int weight = *weights++;
      const std::uint8_t* __restrict row = rows + (first + k) * pitch;
      for (std::ptrdiff_t i = 0; i < pitch; ++i) total[i] += weight * row[i];
    }
    narrow(total, pitch, out);
    out += pitch;
  }
}

/// One row as RGB, with `pixelStep` bytes from one pixel to the next and `channelStep` between its channels.
void packRow(const Image& image, int y, std::ptrdiff_t pixelStep, std::ptrdiff_t channelStep, std::uint8_t* out) {
  const std::uint8_t* pixel = image.row(y);
  if (image.encoding == Encoding::kRgb && pixelStep == 3) {
    std::copy_n(pixel, 3 * image.width, out);
    return;
  }
  const std::ptrdiff_t channels = channelsOf(image.encoding);
  const int green = channels == 1 ? 0 : 1;
  const int red = image.blueFirst() ? 2 : 0;
  const int blue = 2 * green - red;
  for (int x = 0, width = image.width; x < width; ++x, pixel += channels, out += pixelStep) {
    out[0] = pixel[red];
    out[channelStep] = pixel[green];
    out[2 * channelStep] = pixel[blue];
  }
}

}  // namespace

void packRgb(const Image& image, std::uint8_t* out) {
  for (int y = 0; y < image.height; ++y) packRow(image, y, 3, 1, out + std::ptrdiff_t{3} * y * image.width);
}

void resize(const Image& image, const Framing& framing, std::uint8_t* out) {
  double spanX = image.width * std::sqrt(framing.keptArea);
  double spanY = image.height * std::sqrt(framing.keptArea);
  int width = framing.width;
  int height = framing.height;
  if (framing.fit == Fit::kPad) {
    const double ratio = std::max(spanX / width, spanY / height);
    width = std::clamp(static_cast<int>(spanX / ratio), 1, width);
    height = std::clamp(static_cast<int>(spanY / ratio), 1, height);
  } else if (framing.fit == Fit::kCrop) {
    const double ratio = std::min(spanX / width, spanY / height);
    spanX = width * ratio;
    spanY = height * ratio;
  }

  const std::ptrdiff_t pitch = std::ptrdiff_t{width} * channelsOf(image.encoding);
  std::vector<std::uint8_t> narrowed(pitch * image.height);
  std::vector<std::uint8_t> scaled(pitch * height);
  scaleAcross(image, tapsOf(framing.filter, image.width, spanX, width, framing.mirrored), narrowed.data());
  scaleDown(narrowed.data(), pitch, tapsOf(framing.filter, image.height, spanY, height, framing.upsideDown),
            scaled.data());

  const Image inner{scaled.data(), width, height, static_cast<std::size_t>(pitch), image.encoding};
  const std::ptrdiff_t area = std::ptrdiff_t{framing.width} * framing.height;
  const std::ptrdiff_t pixelStep = framing.planar ? 1 : 3;
  std::fill_n(out, 3 * area, 0);
  for (int y = 0; y < height; ++y) {
    const std::ptrdiff_t top = y + (framing.height - height) / 2;
    const std::ptrdiff_t first = top * framing.width + (framing.width - width) / 2;
    packRow(inner, y, pixelStep, framing.planar ? area : 1, out + pixelStep * first);
  }
}

}  // namespace pawl::vision
