#include "plane.hpp"

#include <algorithm>
#include <cmath>

#include "lanes.hpp"

namespace pawl::vision {
namespace {

// Rounding and compression leave this much even where the sensor adds nothing.
constexpr float kLeastNoise = 0.7F;
constexpr int kNoiseBlock = kLanes;
constexpr int kNoiseBlocksPerSide = 16;

template <int kChannels>
PAWL_INLINE void weigh(const std::uint8_t* __restrict in, float* __restrict out, int width, bool blueFirst) {
  const std::uint16_t first = blueFirst ? 29 : 77;
  const std::uint16_t third = blueFirst ? 77 : 29;
  for (std::ptrdiff_t x = 0; x < width; ++x) {
    const std::uint8_t* pixel = in + x * kChannels;
    const auto luma = static_cast<std::uint16_t>(first * pixel[0] + 150 * pixel[1] + third * pixel[2]);
    out[x] = static_cast<float>(luma) / 256;
  }
}

PAWL_VECTORISED void greyRow(const Image& image, int y, float* __restrict out) {
  const std::uint8_t* __restrict in = image.row(y);
  const int channels = channelsOf(image.encoding);
  if (channels == 3) return weigh<3>(in, out, image.width, image.blueFirst());
  if (channels == 4) return weigh<4>(in, out, image.width, image.blueFirst());
  std::copy_n(in, image.width, out);
}

/// A five-tap binomial filter down the columns, then along the row at every second column.
PAWL_VECTORISED void halveRow(const float* __restrict in, std::ptrdiff_t stride, float* __restrict columns,
                              float* __restrict out, std::ptrdiff_t width) {
  for (std::ptrdiff_t x = -2; x <= 2 * width; ++x) {
    columns[x + 2] = (in[x - 2 * stride] + in[x + 2 * stride]) + 4 * (in[x - stride] + in[x + stride]) + 6 * in[x];
  }
  for (std::ptrdiff_t x = 0; x < width; ++x) {
    const float* taps = columns + 2 * x;
    out[x] = ((taps[0] + taps[4]) + 4 * (taps[1] + taps[3]) + 6 * taps[2]) / 256;
  }
}

/// The root mean square of a second difference in both directions, which cancels shading and straight edges.
PAWL_VECTORISED float roughness(const float* block, std::ptrdiff_t stride) {
  Lanes squares{};
  for (int y = 0; y < kNoiseBlock; ++y) {
    Lanes response{};
    for (int row = -1; row <= 1; ++row) {
      const float* p = block + (y + row) * stride;
      response += (load(p - 1) - 2 * load(p) + load(p + 1)) * (row == 0 ? -2.0F : 1.0F);
    }
    squares += response * response;
  }
  return std::sqrt(sum(squares) / (kNoiseBlock * kNoiseBlock));
}

}  // namespace

void Plane::resize(int width, int height, int margin) {
  width_ = width;
  height_ = height;
  margin_ = margin;
  stride_ = width + 2 * margin + 2 * kLanes;
  values_.resize(static_cast<std::size_t>(stride_ * (height + 2 * margin)));
}

void Plane::fillMargin() {
  for (int y = 0; y < height_; ++y) {
    float* values = row(y);
    std::fill(values - margin_, values, values[0]);
    std::fill(values + width_, values + width_ + margin_, values[width_ - 1]);
  }
  for (int y = 1; y <= margin_; ++y) {
    std::copy_n(row(0) - margin_, stride_, row(-y) - margin_);
    std::copy_n(row(height_ - 1) - margin_, stride_, row(height_ - 1 + y) - margin_);
  }
}

void Plane::setGrey(const Image& image, int margin) {
  resize(image.width, image.height, margin);
  for (int y = 0; y < height_; ++y) greyRow(image, y, row(y));
  fillMargin();
}

void Plane::setHalfOf(const Plane& finer) {
  resize((finer.width_ + 1) / 2, (finer.height_ + 1) / 2, finer.margin_);
  scratch_.resize(static_cast<std::size_t>(stride_) * 2);
  for (int y = 0; y < height_; ++y) halveRow(finer.at(0, 2 * y), finer.stride_, scratch_.data(), row(y), width_);
  fillMargin();
}

float Plane::noise() const {
  // Texture only adds to what a block shows, so the calmest blocks tell the noise.
  std::vector<float> blocks;
  for (int y = 1; y + kNoiseBlock < height_; y += std::max(kNoiseBlock, height_ / kNoiseBlocksPerSide)) {
    for (int x = 1; x + kNoiseBlock < width_; x += std::max(kNoiseBlock, width_ / kNoiseBlocksPerSide)) {
      const float grey = *at(x + kNoiseBlock / 2, y + kNoiseBlock / 2);
      const bool clipped = grey < 4 || grey > 251;
      if (!clipped) blocks.push_back(roughness(at(x, y), stride_));
    }
  }
  if (blocks.empty()) return kLeastNoise;
  const auto calm = blocks.begin() + static_cast<std::ptrdiff_t>(blocks.size() / 32);
  std::nth_element(blocks.begin(), calm, blocks.end());
  // Pure noise gives a mean roughness of 6 times its deviation, and the calmest blocks about three quarters of that.
  return std::max(kLeastNoise, *calm / 4.5F);
}

}  // namespace pawl::vision
