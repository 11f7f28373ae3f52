#include "patch.hpp"

#include <algorithm>
#include <cmath>

namespace pawl::vision {
namespace {

constexpr int kMaxSteps = 20;
constexpr int kSearchCandidates = 3;
/// In squared grey levels per pixel, along the weaker direction.
constexpr float kLeastSlope = 0.01F;
/// A shadow changes a thing's brightness, yet brightness also tells one thing from another.
constexpr float kForgivenBrightness = 0.9F;
/// A step forgives nearly all of it, or a change of light would slide the window along its slope.
constexpr float kForgivenInSteps = 0.99F;

/// Reads a plane between its pixels.
struct Sampler {
  const float* origin;
  std::ptrdiff_t stride;
  float right;
  float down;

  PAWL_INLINE Sampler(const Plane& plane, Point centre, int radius) : stride(plane.stride()) {
    // The centre is above -1, where truncation is a floor.
    const int x = static_cast<int>(centre.x + 1) - 1;
    const int y = static_cast<int>(centre.y + 1) - 1;
    origin = plane.at(x - radius, y - radius);
    right = centre.x - static_cast<float>(x);
    down = centre.y - static_cast<float>(y);
  }

  [[nodiscard]] PAWL_INLINE Lanes along(int x, int y) const {
    const float* p = origin + y * stride + x;
    const Lanes left = load(p);
    return left + (load(p + 1) - left) * right;
  }

  /// Row `y`, given `along(x, y)` in `above`, which moves on to the next row.
  [[nodiscard]] PAWL_INLINE Lanes next(int x, int y, Lanes& above) const {
    const Lanes below = along(x, y + 1);
    const Lanes value = above + (below - above) * down;
    above = below;
    return value;
  }
};

}  // namespace

Patch::Patch(int window) : window_(window), columns_((window + kLanes - 1) / kLanes * kLanes) {
  std::fill_n(inside_.begin(), window, 1.0F);
}

PAWL_VECTORISED bool Patch::take(const Plane& plane, Point centre) {
  if (!plane.contains(centre)) return false;
  // One more pixel all round, for the slopes.
  constexpr std::ptrdiff_t kWide = kPitch + kLanes;
  std::array<float, (kMaxWindow + 2) * kWide> wide;
  const Sampler sampler(plane, centre, window_ / 2 + 1);
  for (int x = 0; x < columns_ + 2; x += kLanes) {
    Lanes above = sampler.along(x, 0);
    for (int y = 0; y < window_ + 2; ++y) store(wide.data() + y * kWide + x, sampler.next(x, y, above));
  }

  const float middle = wide[(window_ / 2 + 1) * (kWide + 1)];
  Lanes sumX{};
  Lanes sumY{};
  Lanes sumXX{};
  Lanes sumXY{};
  Lanes sumYY{};
  Lanes sumGrey{};
  Lanes sumSquares{};
  for (int x = 0; x < columns_; x += kLanes) {
    const Lanes inside = load(&inside_[x]);
    for (int y = 0; y < window_; ++y) {
      const float* p = wide.data() + (y + 1) * kWide + x + 1;
      const Lanes falling = load(p + kWide + 1) - load(p - kWide - 1);
      const Lanes rising = load(p - kWide + 1) - load(p + kWide - 1);
      const Lanes slopeX = (3 * (falling + rising) + 10 * (load(p + 1) - load(p - 1))) * (inside / 32);
      const Lanes slopeY = (3 * (falling - rising) + 10 * (load(p + kWide) - load(p - kWide))) * (inside / 32);
      const Lanes contrast = (load(p) - middle) * inside;
      store(&grey_[y * kPitch + x], load(p));
      store(&slopeX_[y * kPitch + x], slopeX);
      store(&slopeY_[y * kPitch + x], slopeY);
      sumX += slopeX;
      sumY += slopeY;
      sumXX += slopeX * slopeX;
      sumXY += slopeX * slopeY;
      sumYY += slopeY * slopeY;
      sumGrey += contrast;
      sumSquares += contrast * contrast;
    }
  }

  const auto count = static_cast<float>(window_ * window_);
  const float meanGrey = sum(sumGrey) / count;
  variance_ = sum(sumSquares) / count - meanGrey * meanGrey;
  meanSlope_ = Point{sum(sumX), sum(sumY)} * (1 / count);
  const float forgiven = kForgivenInSteps * count;
  const float xx = sum(sumXX) - forgiven * meanSlope_.x * meanSlope_.x;
  const float xy = sum(sumXY) - forgiven * meanSlope_.x * meanSlope_.y;
  const float yy = sum(sumYY) - forgiven * meanSlope_.y * meanSlope_.y;
  const float determinant = xx * yy - xy * xy;
  if (!(determinant > kLeastSlope * count * (xx + yy))) return false;
  inverseXX_ = yy / determinant;
  inverseXY_ = -xy / determinant;
  inverseYY_ = xx / determinant;
  return true;
}

PAWL_VECTORISED Match Patch::refine(const Plane& plane, Point start, float precision) const {
  const auto count = static_cast<float>(window_ * window_);
  Match match{start};
  Point lastStep{};
  for (int steps = 0; steps < kMaxSteps && plane.contains(match.at); ++steps) {
    const Sampler sampler(plane, match.at, window_ / 2);
    Lanes sumX{};
    Lanes sumY{};
    Lanes sumErrors{};
    Lanes sumSquares{};
    for (int x = 0; x < columns_; x += kLanes) {
      const Lanes inside = load(&inside_[x]);
      Lanes above = sampler.along(x, 0);
      for (int y = 0; y < window_; ++y) {
        const int i = y * kPitch + x;
        const Lanes error = (load(&grey_[i]) - sampler.next(x, y, above)) * inside;
        sumX += error * load(&slopeX_[i]);
        sumY += error * load(&slopeY_[i]);
        sumErrors += error;
        sumSquares += error * error;
      }
    }
    const float errors = sum(sumErrors);
    const Point pull = Point{sum(sumX), sum(sumY)} - meanSlope_ * (kForgivenInSteps * errors);
    Point step{inverseXX_ * pull.x + inverseXY_ * pull.y, inverseXY_ * pull.x + inverseYY_ * pull.y};
    // Smoothed slopes overshoot on sharp texture; the answer then lies between the last two positions.
    if (step.x * lastStep.x + step.y * lastStep.y < -0.5F * squared(lastStep)) step = step * 0.5F;
    match = {match.at + step, (sum(sumSquares) - kForgivenBrightness * errors * errors / count) / count};
    if (squared(step) < precision * precision) break;
    lastStep = step;
  }
  return plane.contains(match.at) ? match : Match{};
}

PAWL_VECTORISED Match Patch::search(const Plane& plane, Point centre, float precision) const {
  constexpr int kSide = 2 * kSearchRadius + 2;
  static_assert(kSide % kLanes == 0);
  constexpr float kNever = std::numeric_limits<float>::infinity();
  const int left = std::max(0, static_cast<int>(std::lround(centre.x)) - kSearchRadius);
  const int top = std::max(0, static_cast<int>(std::lround(centre.y)) - kSearchRadius);
  const int width = std::min(kSide - 1, plane.width() - left);
  const int height = std::min(kSide - 1, plane.height() - top);
  // A wide window has pixels to spare.
  const int skip = 1 + window_ / 9;
  const int side = (window_ + skip - 1) / skip;
  const float forgiven = kForgivenBrightness / static_cast<float>(side * side);

  // Each row's best position is a candidate.
  struct Candidate {
    float cost = kNever;
    int column = 0;
  };
  std::array<Candidate, kSide> rows;
  for (int row = 0; row < height; ++row) {
    std::array<float, kSide> costs;
    for (int column = 0; column < width; column += kLanes) {
      Lanes sumErrors{};
      Lanes sumSquares{};
      for (int y = 0; y < window_; y += skip) {
        const float* pixels = plane.at(left + column - window_ / 2, top + row - window_ / 2 + y);
        Lanes errors{};
        Lanes squares{};
        for (int x = 0; x < window_; x += skip) {
          const Lanes error = load(pixels + x) - grey_[y * kPitch + x];
          errors += error;
          squares += error * error;
        }
        sumErrors += errors;
        sumSquares += squares;
      }
      store(&costs[column], sumSquares - forgiven * sumErrors * sumErrors);
    }
    Candidate least;
    for (int column = 0; column < width; ++column) {
      if (costs[column] < least.cost) least = {costs[column], column};
    }
    rows[row] = least;
  }

  Match best;
  const auto cheaper = [](const Candidate& a, const Candidate& b) { return a.cost < b.cost; };
  for (int tried = 0; tried < kSearchCandidates; ++tried) {
    const auto row = static_cast<int>(std::min_element(rows.begin(), rows.end(), cheaper) - rows.begin());
    if (rows[row].cost == kNever) break;
    const int column = rows[row].column;
    const Match match = refine(plane, {static_cast<float>(left + column), static_cast<float>(top + row)}, precision);
    if (match.cost < best.cost) best = match;
    for (int near = std::max(0, row - 2); near < std::min(kSide, row + 3); ++near) {
      if (std::abs(rows[near].column - column) <= 2) rows[near].cost = kNever;
    }
  }
  return best;
}

}  // namespace pawl::vision
