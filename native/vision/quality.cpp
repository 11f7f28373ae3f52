#include "quality.hpp"

#include <algorithm>
#include <array>

#include "plane.hpp"

namespace pawl::vision {
namespace {

constexpr int kTilesPerSide = 8;
/// Times the sensor's noise, of which 0.3 survives the halving and the difference below.
constexpr double kDetailOverNoise = 0.6;
/// In grey levels.
constexpr double kLeastDetail = 0.8;

struct Tile {
  double energy = 0;
  int pixels = 0;
};

}  // namespace

Quality measureQuality(const Image& image) {
  Plane full;
  full.setGrey(image, 2);
  Plane half;
  half.setHalfOf(full);

  // A pixel against its surroundings, so that the smooth shading of something close to the lens counts for nothing.
  std::array<Tile, std::size_t{kTilesPerSide} * kTilesPerSide> tiles{};
  const std::ptrdiff_t down = 2 * half.stride();
  double brightness = 0;
  for (int y = 0; y < half.height(); ++y) {
    for (int x = 0; x < half.width(); ++x) {
      const float* p = half.at(x, y);
      brightness += *p;
      if (x < 2 || y < 2 || x >= half.width() - 2 || y >= half.height() - 2) continue;
      const double detail = *p - (p[-2] + p[2] + p[-down] + p[down]) / 4;
      Tile& tile = tiles[y * kTilesPerSide / half.height() * kTilesPerSide + x * kTilesPerSide / half.width()];
      tile.energy += detail * detail;
      ++tile.pixels;
    }
  }
  const double least = std::max(kLeastDetail, kDetailOverNoise * full.noise());
  const auto textured = std::count_if(tiles.begin(), tiles.end(),
                                      [&](const Tile& tile) { return tile.energy > least * least * tile.pixels; });
  return {brightness / (255.0 * half.width() * half.height()), static_cast<double>(textured) / tiles.size()};
}

}  // namespace pawl::vision
