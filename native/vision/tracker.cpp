#include "tracker.hpp"

#include <algorithm>
#include <utility>

namespace pawl::vision {
namespace {

// In pixels of the level concerned.
constexpr float kCoarsePrecision = 0.1F;
constexpr float kFinePrecision = 0.01F;
constexpr float kMaxRoundTrip = 1.0F;

// A match's cost beyond noise, as a share of the patch's variance: too good to look further, and too poor to believe.
constexpr float kClean = 0.03F;
constexpr float kUnlike = 0.5F;

// Costs scatter from one image to the next.
constexpr float kNoiseAllowance = 1.3F;
constexpr float kAsGoodAsLast = 1.5F;

// The best of some 1500 positions looks good by chance, so it has to win clearly.
constexpr float kSearchHandicap = 1.3F;

}  // namespace

void Tracker::build(Pyramid& pyramid, const Image& image, int window) {
  pyramid[0].setGrey(image, Patch::marginFor(window));
  for (levels_ = 1; levels_ < kMaxLevels; ++levels_) {
    const Plane& finer = pyramid[levels_ - 1];
    if (std::min(finer.width(), finer.height()) <= 2 * window) break;
    pyramid[levels_].setHalfOf(finer);
  }
}

Point Tracker::coarseGuess(Patch& patch, const Pyramid& from, const Pyramid& to, Point point) const {
  Point motion{};
  for (int level = levels_ - 1; level > 0; --level) {
    const Point scaled = point * (1.0F / static_cast<float>(1 << level));
    if (patch.take(from[level], scaled)) {
      const Match match = patch.refine(to[level], scaled + motion, kCoarsePrecision);
      if (match.cost < Match{}.cost) motion = match.at - scaled;
    }
    motion = motion * 2;
  }
  return point + motion;
}

std::optional<Tracker::Step> Tracker::find(Patch& patch, const Pyramid& from, const Pyramid& to, Point point,
                                           Step last) const {
  const Point guess = coarseGuess(patch, from, to, point);
  if (!patch.take(from[0], point)) return std::nullopt;
  const float clean = kNoiseAllowance * noiseCost_ + kClean * patch.variance();
  Match best = patch.refine(to[0], guess, kFinePrecision);

  // Round a small thing, the coarse levels see the background's motion. The thing may carry on, stop, or do neither.
  const auto tryFrom = [&](Point start) {
    const Match match = patch.refine(to[0], start, kFinePrecision);
    if (match.cost < best.cost) best = match;
  };
  if (best.cost > clean && squared(last.motion) > 1) tryFrom(point + last.motion);
  if (best.cost > clean) tryFrom(point);
  // A window on the thing's outline never matches cleanly, so one about as good as last time will do.
  if (best.cost > std::max(clean, kAsGoodAsLast * last.cost)) {
    const Match found = patch.search(to[0], point, kFinePrecision);
    if (found.cost * kSearchHandicap < best.cost) best = found;
  }
  if (best.cost > noiseCost_ + kUnlike * patch.variance()) return std::nullopt;
  return Step{best.at - point, best.cost};
}

std::vector<Track> Tracker::track(const std::vector<Image>& images, const std::vector<Point>& points, int window) {
  build(before_, images.front(), window);
  const float noise = before_[0].noise();
  noiseCost_ = 2 * noise * noise;

  std::vector<Track> tracks;
  tracks.reserve(points.size());
  for (const Point point : points) tracks.push_back({point, before_[0].contains(point)});
  std::vector<Step> steps(points.size());

  Patch patch(window);
  for (std::size_t frame = 1; frame < images.size(); ++frame) {
    build(after_, images[frame], window);
    for (std::size_t i = 0; i < tracks.size(); ++i) {
      Track& track = tracks[i];
      if (!track.ok) continue;
      const auto there = find(patch, before_, after_, track.at, steps[i]);
      // The way back is not told the answer: it would only agree.
      const Step reversed{steps[i].motion * -1, steps[i].cost};
      const auto back = there ? find(patch, after_, before_, track.at + there->motion, reversed) : std::nullopt;
      track.ok = back && squared(there->motion + back->motion) <= kMaxRoundTrip * kMaxRoundTrip;
      if (!track.ok) continue;
      steps[i] = *there;
      track.at = track.at + there->motion;
    }
    std::swap(before_, after_);
  }
  return tracks;
}

}  // namespace pawl::vision
