#include "corners.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "lanes.hpp"
#include "plane.hpp"

namespace pawl::vision {
namespace {

constexpr int kRadius = 2;
constexpr int kBorder = kRadius + 1;
/// Times the noise's variance. Noise alone scores about 0.13, and seldom over 0.5.
constexpr float kLeastStrength = 0.8F;
/// The steps of a slanted edge are no corners.
constexpr float kLeastRoundness = 0.04F;

/// Half the default tracking window.
constexpr int kDepth = 4;

struct Candidate {
  /// A window that reaches past the mask's outline sees the background move too, however strong its corner.
  bool deepInside;
  float strength;
  Point at;
};

/// The smaller eigenvalue of the mean structure tensor for eight pixels of a row, or zero along an edge.
PAWL_VECTORISED void strengths(const float* centre, std::ptrdiff_t stride, float* out) {
  Lanes xx{};
  Lanes xy{};
  Lanes yy{};
  for (int y = -kRadius; y <= kRadius; ++y) {
    for (int x = -kRadius; x <= kRadius; ++x) {
      const float* p = centre + y * stride + x;
      const Lanes falling = load(p + stride + 1) - load(p - stride - 1);
      const Lanes rising = load(p - stride + 1) - load(p + stride - 1);
      const Lanes slopeX = falling + rising + 2 * (load(p + 1) - load(p - 1));
      const Lanes slopeY = falling - rising + 2 * (load(p + stride) - load(p - stride));
      xx += slopeX * slopeX;
      xy += slopeX * slopeY;
      yy += slopeY * slopeY;
    }
  }
  constexpr float kSobelGainTimesCount = 8 * 8 * (2 * kRadius + 1) * (2 * kRadius + 1);
  for (int lane = 0; lane < kLanes; ++lane) {
    const float mean = (xx[lane] + yy[lane]) / 2;
    const float half = (xx[lane] - yy[lane]) / 2;
    const float spread = std::sqrt(half * half + xy[lane] * xy[lane]);
    out[lane] = mean - spread > kLeastRoundness * (mean + spread) ? (mean - spread) / kSobelGainTimesCount : 0;
  }
}

bool isDeepInside(const std::uint8_t* mask, const Plane& plane, int x, int y) {
  for (const int down : {-kDepth, 0, kDepth}) {
    const std::ptrdiff_t row = std::clamp(y + down, 0, plane.height() - 1);
    for (const int right : {-kDepth, 0, kDepth}) {
      if (mask[row * plane.width() + std::clamp(x + right, 0, plane.width() - 1)] == 0) return false;
    }
  }
  return true;
}

std::vector<Candidate> candidatesIn(const Plane& plane, const std::uint8_t* mask) {
  const float noise = plane.noise();
  std::vector<Candidate> candidates;
  for (int y = kBorder; y < plane.height() - kBorder; ++y) {
    const std::uint8_t* allowed = mask ? mask + static_cast<std::ptrdiff_t>(y) * plane.width() : nullptr;
    for (int x = kBorder; x < plane.width() - kBorder; x += kLanes) {
      const int count = std::min(kLanes, plane.width() - kBorder - x);
      if (allowed != nullptr && std::count(allowed + x, allowed + x + count, 0) == count) continue;
      std::array<float, kLanes> strength;
      strengths(plane.at(x, y), plane.stride(), strength.data());
      for (int lane = 0; lane < count; ++lane) {
        if (strength[lane] <= kLeastStrength * noise * noise) continue;
        if (allowed != nullptr && allowed[x + lane] == 0) continue;
        const bool deepInside = mask != nullptr && isDeepInside(mask, plane, x + lane, y);
        candidates.push_back({deepInside, strength[lane], {static_cast<float>(x + lane), static_cast<float>(y)}});
      }
    }
  }
  return candidates;
}

}  // namespace

std::vector<Point> findCorners(const Image& image, const std::uint8_t* mask, std::size_t maxPoints, float minDistance) {
  Plane plane;
  plane.setGrey(image, 2);
  // Not only local maxima, and no cut relative to the best: a small, plain thing has too few of either.
  std::vector<Candidate> heap = candidatesIn(plane, mask);
  const auto weaker = [](const Candidate& a, const Candidate& b) {
    return std::tie(a.deepInside, a.strength) < std::tie(b.deepInside, b.strength);
  };
  std::make_heap(heap.begin(), heap.end(), weaker);

  std::vector<Point> corners;
  for (; !heap.empty() && corners.size() < maxPoints; heap.pop_back()) {
    std::pop_heap(heap.begin(), heap.end(), weaker);
    const Point at = heap.back().at;
    const auto near = [&](Point corner) { return squared(corner - at) < minDistance * minDistance; };
    if (std::none_of(corners.begin(), corners.end(), near)) corners.push_back(at);
  }
  return corners;
}

}  // namespace pawl::vision
