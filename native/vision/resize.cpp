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
/// So many rows are scaled across at once, a lane each.
constexpr int kRows = 8;
using Totals = int __attribute__((vector_size(kRows * sizeof(int))));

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

PAWL_INLINE void narrow(const int* __restrict totals, std::ptrdiff_t length, std::uint8_t* __restrict out) {
  for (std::ptrdiff_t i = 0; i < length; ++i) {
    out[i] = static_cast<std::uint8_t>(std::clamp(totals[i] >> kFractionBits, 0, 255));
  }
}

/// Lays the rows from `top` side by side. The last row stands in for any that are past it.
PAWL_INLINE void interleave(const Image& image, int top, std::ptrdiff_t length, std::uint8_t* __restrict out) {
  std::array<const std::uint8_t*, kRows> rows{};
  for (int r = 0; r < kRows; ++r) rows[r] = image.row(std::min(top + r, image.height - 1));
  for (std::ptrdiff_t i = 0; i < length; ++i) {
    for (int r = 0; r < kRows; ++r) out[i * kRows + r] = rows[r][i];
  }
}

/// The reverse. The rows that it writes do not overlap, which the compiler cannot see.
PAWL_INLINE void separate(const std::uint8_t* __restrict lanes, std::ptrdiff_t pitch, std::uint8_t* __restrict out) {
#pragma GCC ivdep
  for (std::ptrdiff_t i = 0; i < pitch; ++i) {
    for (int r = 0; r < kRows; ++r) out[r * pitch + i] = lanes[i * kRows + r];
  }
}

PAWL_INLINE Totals totalsAt(const std::uint8_t* b) { return Totals{b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7]}; }

template <std::ptrdiff_t kChannels>
PAWL_INLINE void weighColumns(const std::uint8_t* lanes, const Taps& taps, int* out) {
  const int* weight = taps.weights.data();
  const std::ptrdiff_t count = taps.count;
  for (const int first : taps.firsts) {
    std::array<Totals, kChannels> sums;
    sums.fill(Totals{} + kHalf);
    const std::uint8_t* at = lanes + first * kChannels * kRows;
    for (std::ptrdiff_t k = 0; k < count; ++k, ++weight) {
      for (int c = 0; c < kChannels; ++c, at += kRows) sums[c] += totalsAt(at) * *weight;
    }
    for (int c = 0; c < kChannels; ++c, out += kRows) std::memcpy(out, &sums[c], sizeof(Totals));
  }
}

/// Scales every row, keeping the image's own channels. It writes whole groups of `kRows`.
PAWL_VECTORISED void scaleAcross(const Image& image, const Taps& taps, std::uint8_t* out) {
  const std::ptrdiff_t channels = channelsOf(image.encoding);
  const std::ptrdiff_t length = channels * image.width;
  const auto pitch = channels * static_cast<std::ptrdiff_t>(taps.firsts.size());
  std::vector<std::uint8_t> lanes(kRows * std::max(length, pitch));
  std::vector<int> totals(kRows * pitch);
  for (int top = 0; top < image.height; top += kRows) {
    interleave(image, top, length, lanes.data());
    if (channels == 1) weighColumns<1>(lanes.data(), taps, totals.data());
    if (channels == 3) weighColumns<3>(lanes.data(), taps, totals.data());
    if (channels == 4) weighColumns<4>(lanes.data(), taps, totals.data());
    narrow(totals.data(), kRows * pitch, lanes.data());
    separate(lanes.data(), pitch, out + top * pitch);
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
  std::vector<std::uint8_t> narrowed(pitch * (image.height + kRows));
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
