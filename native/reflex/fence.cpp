#include "fence.hpp"

namespace pawl {
namespace {

constexpr std::array<Vec3, kSides> kInward{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};

/// Along each axis, how far the point is outside the box; negative inside.
Vec3 beyond(const Box& box, const Vec3& p) noexcept {
  return {std::max(box.min.x - p.x, p.x - box.max.x), std::max(box.min.y - p.y, p.y - box.max.y),
          std::max(box.min.z - p.z, p.z - box.max.z)};
}

Vec3 positivePart(const Vec3& v) noexcept { return {std::max(v.x, 0.0), std::max(v.y, 0.0), std::max(v.z, 0.0)}; }

double signedDistance(const Box& box, const Vec3& point) noexcept {
  const Vec3 gap = beyond(box, point);
  const double most = std::max({gap.x, gap.y, gap.z});
  return most > 0 ? norm(positivePart(gap)) : most;
}

}  // namespace

Fence::Fence(const Settings& settings, const Chain& chain, double padding) noexcept
    : chain_(chain), workspace_(settings.workspace), padding_(padding) {
  workspace_.box.min.z = std::max(workspace_.box.min.z, workspace_.tableHeightMetres);
  for (std::size_t part = 0; part < kParts; ++part) {
    const Sphere& sphere = settings.spheres[part];
    attachments_[part] = chain.attach(sphere.joint, sphere.centre);
    radii_[part] = depths_[part] = sphere.radius;
    fromBase_[part] = part;
  }
  std::sort(fromBase_.begin(), fromBase_.end(),
            [this](std::size_t a, std::size_t b) { return attachments_[a].joint < attachments_[b].joint; });
}

void Fence::setHeld(double radius, double depth) noexcept {
  radii_[kHeld] = radius;
  depths_[kHeld] = depth;
}

Centres Fence::centres(const Frames& frames) const noexcept {
  Centres centres;
  for (std::size_t part = 0; part < kParts; ++part) centres[part] = locate(frames, attachments_[part]);
  return centres;
}

Centres Fence::velocities(const Frames& frames, const Centres& centres, const Joints& rates) const noexcept {
  // Each link's motion, as its spin and the velocity of the point of it that is at the base's origin.
  Vec3 spin;
  Vec3 drift;
  Centres velocities;
  std::size_t j = 0;
  for (const std::size_t part : fromBase_) {
    for (; j <= attachments_[part].joint; ++j) {
      const Vec3 along = frames[j].axes.z * rates[j];
      if (chain_.joint(j).prismatic) {
        drift = drift + along;
      } else {
        spin = spin + along;
        drift = drift + cross(frames[j].origin, along);
      }
    }
    velocities[part] = drift + cross(spin, centres[part]);
  }
  return velocities;
}

void Fence::measure(const Centres& centres, Clearances& clearances) const noexcept {
  for (std::size_t part = 0; part < kParts; ++part) {
    const Vec3 above = centres[part] - workspace_.box.min;
    const Vec3 below = workspace_.box.max - centres[part];
    const double radius = radii_[part];
    clearances[0][part] = above.x - radius;
    clearances[1][part] = above.y - radius;
    clearances[kFloor][part] = above.z - depths_[part];
    clearances[3][part] = below.x - radius;
    clearances[4][part] = below.y - radius;
    clearances[5][part] = below.z - radius;
    for (std::size_t box = 0; box < workspace_.keepOutCount; ++box) {
      clearances[kSides + box][part] = signedDistance(workspace_.keepOuts[box], centres[part]) - radius - padding_;
    }
  }
}

Vec3 Fence::normal(std::size_t boundary, const Vec3& centre) const noexcept {
  if (boundary < kSides) return kInward[boundary];
  const Box& box = workspace_.keepOuts[boundary - kSides];
  const Vec3 gap = beyond(box, centre);
  Vec3 out = positivePart(gap);
  if (norm(out) < 1e-12) {
    const double most = std::max({gap.x, gap.y, gap.z});
    out = gap.x == most ? Vec3{1, 0, 0} : gap.y == most ? Vec3{0, 1, 0} : Vec3{0, 0, 1};
  }
  const Vec3 side = centre - (box.min + box.max) * 0.5;
  return Vec3{std::copysign(out.x, side.x), std::copysign(out.y, side.y), std::copysign(out.z, side.z)} *
         (1 / norm(out));
}

void Allowance::release() noexcept {
  lower.fill(-kInfinity);
  upper.fill(kInfinity);
  for (auto& parts : least) parts.fill(-kInfinity);
}

void Allowance::releasePart(std::size_t part) noexcept {
  for (auto& parts : least) parts[part] = -kInfinity;
}

void Allowance::tighten(const Chain& chain, const Joints& q, double radians) noexcept {
  for (std::size_t j = 0; j < chain.size(); ++j) {
    const JointSpec& joint = chain.joint(j);
    lower[j] = std::max(lower[j], q[j] >= joint.lower ? joint.lower : q[j] - radians);
    upper[j] = std::min(upper[j], q[j] <= joint.upper ? joint.upper : q[j] + radians);
  }
}

void Allowance::tighten(const Fence& fence, const Clearances& clearances, double metres) noexcept {
  for (std::size_t boundary = 0; boundary < fence.size(); ++boundary) {
    for (std::size_t part = 0; part < kParts; ++part) {
      const double clearance = clearances[boundary][part];
      least[boundary][part] = std::max(least[boundary][part], clearance >= 0 ? 0 : clearance - metres);
    }
  }
}

}  // namespace pawl
