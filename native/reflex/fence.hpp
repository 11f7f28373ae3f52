#pragma once

#include "settings.hpp"

namespace pawl {

/// The workspace's six sides, with the table as its floor, and then the keep-out boxes.
inline constexpr std::size_t kSides = 6;
inline constexpr std::size_t kFloor = 2;
inline constexpr std::size_t kMaxBoundaries = kSides + kMaxKeepOuts;

using Centres = std::array<Vec3, kParts>;

/// By boundary and part, the distance between them: negative once the part has crossed. Only `Fence::size` rows count.
using Clearances = std::array<std::array<double, kParts>, kMaxBoundaries>;

/// Where the arm's parts are against the workspace, the table and the keep-out boxes.
class Fence {
 public:
  /// @param padding is added to each keep-out box.
  Fence(const Settings& settings, const Chain& chain, double padding) noexcept;

  /// @param depth how far the held thing reaches below the tool.
  void setHeld(double radius, double depth) noexcept;

  [[nodiscard]] std::size_t size() const noexcept { return kSides + workspace_.keepOutCount; }
  [[nodiscard]] double floorHeight() const noexcept { return workspace_.box.min.z; }
  [[nodiscard]] const Attachment& attachment(std::size_t part) const noexcept { return attachments_[part]; }
  [[nodiscard]] Centres centres(const Frames& frames) const noexcept;
  /// Each part's velocity at these joint velocities.
  [[nodiscard]] Centres velocities(const Frames& frames, const Centres& centres, const Joints& rates) const noexcept;
  void measure(const Centres& centres, Clearances& clearances) const noexcept;
  /// The direction in which the clearance grows.
  [[nodiscard]] Vec3 normal(std::size_t boundary, const Vec3& centre) const noexcept;

  void remember(Memory& memory);

 private:
  const Chain& chain_;
  Workspace workspace_;
  double padding_;
  std::array<Attachment, kParts> attachments_{};
  /// The parts, in the order of their joints.
  std::array<std::size_t, kParts> fromBase_{};
  std::array<double, kParts> radii_{};
  std::array<double, kParts> depths_{};
};

/// The limits as they stand for one arm. One that starts outside may stay or move back in, but not go farther out.
struct Allowance {
  /// Forgets the past; the next `tighten` then allows whatever it is shown.
  void release() noexcept;
  void releasePart(std::size_t part) noexcept;
  /// Gives up the allowance that is no longer needed, less `metres` and `radians` of play while still outside.
  void tighten(const Chain& chain, const Joints& q, double radians) noexcept;
  void tighten(const Fence& fence, const Clearances& clearances, double metres) noexcept;

  Joints lower{};
  Joints upper{};
  /// The least clearance: zero, or negative for a part that is outside.
  Clearances least{};
};

}  // namespace pawl
