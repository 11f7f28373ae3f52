// The vision kernels at the edges of their input, where the sanitizers have something to find.
#include "../../native/vision/tracker.hpp"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <random>
#include <vector>

#include "../../native/vision/corners.hpp"
#include "../../native/vision/quality.hpp"
#include "../../native/vision/resize.hpp"

namespace {

using namespace pawl::vision;

void expect(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "failed: %s\n", what);
  std::exit(1);
}

/// Padded rows in a buffer that ends with the last pixel, so that reading one byte further is caught.
struct Picture {
  std::vector<std::uint8_t> bytes;
  Image image;

  template <typename Grey>
  Picture(int width, int height, Encoding encoding, Grey grey) : image{nullptr, width, height, 0, encoding} {
    const std::size_t channels = channelsOf(encoding);
    image.stride = width * channels + 3;
    bytes.resize(image.stride * height - 3);
    image.data = bytes.data();
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        std::fill_n(&bytes[y * image.stride + x * channels], channels, static_cast<std::uint8_t>(grey(x, y)));
      }
    }
  }
  Picture(const Picture&) = delete;
};

auto waves(Point shift) {
  return [shift](int column, int row) {
    const double x = static_cast<float>(column) - shift.x;
    const double y = static_cast<float>(row) - shift.y;
    return 128.5 + 40 * std::sin(0.11 * x + 0.002 * y * y) + 40 * std::sin(0.13 * y + 0.003 * x * x) +
           20 * std::sin(0.7 * x) * std::sin(0.6 * y);
  };
}

void followsKnownMotionWithEveryWindow() {
  const Point motion{6.4F, -3.7F};
  const Picture before(120, 100, Encoding::kRgb, waves({}));
  const Picture after(120, 100, Encoding::kBgra, waves(motion));
  const std::vector<Point> points = {{40, 40}, {60.5F, 55.25F}, {75, 62}};
  Tracker tracker;
  for (int window = kMinWindow; window <= kMaxWindow; window += 2) {
    const std::vector<Track> tracks = tracker.track({before.image, after.image}, points, window);
    const float tolerance = window < 9 ? 0.5F : 0.2F;
    for (std::size_t i = 0; i < points.size(); ++i) {
      expect(tracks[i].ok && squared(tracks[i].at - points[i] - motion) < tolerance * tolerance, "known motion");
    }
  }
}

void losesWhatLeavesTheImage() {
  const Picture before(80, 80, Encoding::kMono, waves({}));
  const Picture after(80, 80, Encoding::kMono, waves({-8, 0}));
  const std::vector<Track> tracks = Tracker().track({before.image, after.image}, {{2, 40}, {14, 40}}, 9);
  expect(!tracks[0].ok && tracks[0].at.x == 2, "a point that leaves is lost where it was last seen");
  expect(tracks[1].ok && std::fabs(tracks[1].at.x - 6) < 0.2F, "a point near the border is kept");
}

void losesPointsThatAreNowhere() {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const Picture picture(40, 40, Encoding::kMono, waves({}));
  for (const float bad : {std::nanf(""), kInfinity, -kInfinity, 3e38F, -3e9F, -0.51F, 39.51F}) {
    for (const Track track : Tracker().track({picture.image, picture.image}, {{bad, 9}, {9, bad}, {bad, bad}}, 9)) {
      expect(!track.ok, "a point off the image is lost");
    }
  }
}

/// Unrelated noise in each image drives every point through the search and every step to wherever it likes.
void staysInBoundsOnTinyImagesAndBorders() {
  std::mt19937 random(1);
  const auto noise = [&](int /*x*/, int /*y*/) { return random() % 256; };
  Tracker reused;
  for (const int width : {1, 2, 3, 8, 11, 41, 64}) {
    for (const int height : {1, 2, 7, 21, 65}) {
      const auto encoding = static_cast<Encoding>(random() % 5);
      const Picture a(width, height, encoding, noise);
      const Picture b(width, height, encoding, noise);
      const Point extent{static_cast<float>(width), static_cast<float>(height)};
      std::vector<Point> points;
      for (const float x : {-0.5F, 0.5F * extent.x, extent.x - 0.5F}) {
        for (const float y : {-0.5F, 0.5F * extent.y, extent.y - 0.5F}) points.push_back({x, y});
      }
      for (const int window : {kMinWindow, 9, 17, kMaxWindow}) {
        const std::vector<Track> tracks = reused.track({a.image, a.image, b.image}, points, window);
        const std::vector<Track> fresh = Tracker().track({a.image, a.image, b.image}, points, window);
        for (std::size_t i = 0; i < points.size(); ++i) {
          const Point at = tracks[i].at;
          expect(at.x > -1 && at.y > -1 && at.x < extent.x && at.y < extent.y, "a track stays on the image");
          expect(tracks[i].ok == fresh[i].ok && squared(at - fresh[i].at) == 0, "earlier calls change nothing");
        }
      }

      const Picture textured(width, height, encoding, waves({}));
      const std::vector<std::uint8_t> mask(static_cast<std::size_t>(width) * height, 1);
      for (const Point corner : findCorners(textured.image, mask.data(), 50, 2)) {
        expect(corner.x >= 0 && corner.y >= 0 && corner.x < extent.x && corner.y < extent.y,
               "a corner is on the image");
      }
      const Quality quality = measureQuality(a.image);
      expect(quality.brightness >= 0 && quality.brightness <= 1 && quality.texturedShare <= 1, "quality is a share");
      for (const int size : {1, 5, 70}) {
        std::vector<std::uint8_t> out(std::size_t{3} * size * 9);
        resize(a.image, {size, 9}, out.data());
        resize(a.image, {9, size, Fit::kCrop, Filter::kLanczos, 0.01, true, true, true}, out.data());
        resize(a.image, {size, 9, Fit::kStretch, Filter::kBilinear, 0.9, true}, out.data());
      }
    }
  }
}

void estimatesTheNoiseBesideTexture() {
  std::mt19937 random(2);
  std::normal_distribution<double> normal(0, 4);
  for (const int plainColumns : {224, 60}) {
    const Picture picture(224, 224, Encoding::kMono, [&](int x, int /*y*/) {
      return 100 + normal(random) + (x < plainColumns ? 0 : static_cast<double>(random() % 80));
    });
    Plane plane;
    plane.setGrey(picture.image, 2);
    expect(std::fabs(plane.noise() - 4) < 0.8F, "the noise is estimated within a fifth");
  }
}

}  // namespace

int main() {
  followsKnownMotionWithEveryWindow();
  losesWhatLeavesTheImage();
  losesPointsThatAreNowhere();
  staysInBoundsOnTinyImagesAndBorders();
  estimatesTheNoiseBesideTexture();
}
