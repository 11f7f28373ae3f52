// How a wanted motion is slowed and bent before it is checked.
#pragma once

#include "rig.hpp"

namespace pawl::test {

/// Sliding stops once it is this near to its aim.
inline constexpr double kSlidWithin = 1.1e-6;

inline void jointsStopShort() {
  Rig rig(gantry());
  const Joints q{0.5, -0.5, 1, -1};
  require(near(rig.slide(q, {3, 3, 3, 3}), {1.498, 2.498, 0.998, 2.998}), "a joint stops 2 mrad short");
  require(near(rig.slide(q, {-4, -4, -4, -4}), {-2.498, -1.498, -2.998, -0.998}), "of either end");
  require(near(rig.slide(q, {0.1, 0.2, 0.3, 0.4}), {0.1, 0.2, 0.3, 0.4}), "a free motion is left alone");
  require(near(Rig(gantry()).slide({2.5, -2.5}, {1, -1}), {}), "a joint that starts outside stays");

  Settings narrow = gantry();
  narrow.chain.joints[0].lower = 0;
  narrow.chain.joints[0].upper = 0.001;
  Rig stiff(narrow);
  stiff.guard.noteCommand({}, stiff.frames({}));
  Joints least;
  Joints most;
  stiff.guard.jointRoom({}, least, most);
  require(least[0] == most[0], "a range within the margins is not turned inside out");
}

inline void jointsSlowAlike() {
  const Rig rig(gantry());
  const Frames home = rig.frames({});
  require(near(rig.guard.slow(home, {0.3, 0.4, 0, 1}), {0.3, 0.4, 0, 1}), "a slow motion is left alone");
  require(near(rig.guard.slow(home, {0.6, 0.8, 0, 1}), scaled({0.6, 0.8, 0, 1}, 0.92 * 0.6)), "a part cruises at 92%");
  const Rig fast(fastGantry());
  for (std::size_t j = 0; j < 4; ++j) {
    for (const double rate : {-3.0, 3.0}) {
      const Joints wanted = plus(only(j, rate), only((j + 1) % 4, 0.1), 1);
      require(near(fast.guard.slow(home, wanted), scaled(wanted, 0.95 * kJointSpeed / 3)), "and a joint at 95%");
    }
  }
}

inline void partsSlideAlongWalls() {
  for (std::size_t side = 0; side < kSides; ++side) {
    Settings settings = walledGantry();
    settings.spheres[side % kParts].radius = 0.1;
    const Joints along = only((side + 1) % 3, 0.02);
    const auto slides = [&](double from, double wanted, double got) {
      const Joints motion = Rig(settings).slide(towards(side, from), plus(along, towards(side, wanted), 1));
      return near(motion, plus(along, towards(side, got), 1), kSlidWithin);
    };
    require(slides(0.39, 0.05, 0.009) && slides(0.39, 0.0091, 0.009), "a part slides along a wall, 1 mm away");
    require(slides(0.39, 0.008, 0.008) && slides(0.39, -0.05, -0.05), "short of it, or leaving, it is left alone");
    const Joints barely = towards(side, 0.0090005);
    require(Rig(settings).slide(towards(side, 0.39), barely) == barely, "and within a micrometre of its aim");
    require(slides(0.3995, 0, -0.0005), "a nearer one is eased away");
    require(slides(0.45, 0.05, 0), "one that starts outside slides along where it is");
  }
  const Joints corner = Rig(walledGantry()).slide({0.49, -0.49, 0.49}, {0.05, -0.04, 0.03});
  require(near(corner, {0.009, -0.009, 0.009}, kSlidWithin), "it comes to rest in a corner");
}

/// Walls nearer than the margin on both sides push it to and fro, and it goes only as far as there is room.
inline void wedgedPartsGoLess() {
  const auto wedged = [](double below, double above) {
    Settings settings = gantry();
    settings.spheres[kTool].radius = 0.00005;
    settings.workspace.box.min.x = -below - 0.00005;
    settings.workspace.box.max.x = above + 0.00005;
    return Rig(settings).slide({}, {0, 0.03});
  };
  require(near(wedged(0.0008, 0.0007), {0.0002, 0.03}, 2e-5), "half of the margin may be used");
  require(near(wedged(0.0009, 0.0008), {0.0001, 0.03}, 2e-5), "a motion is never made longer");
  require(near(wedged(0.0007, 0.0006), {0.0001, 0.01}, 2e-5), "a motion that would use more is cut");
  require(near(wedged(0.0007, 0.0004), {}), "to nothing, if there is no more");

  Settings settings = gantry();
  settings.spheres[kElbow] = {0, {0, 8.9995, 0}, 0};
  require(near(Rig(settings).slide({}, {0.03}), {0.03}), "a part that no joint can ease away holds nothing up");
}

/// The motion with which a still arm gets `part` 0.5 mm away from a wall, and the least motion that would do that.
inline std::array<Joints, 2> eased(Cell cell, Part part) {
  const Chain chain(cell.settings.chain);
  Frames frames;
  chain.place(cell.home, frames);
  Sphere& sphere = cell.settings.spheres[part];
  sphere.radius = 2;
  const Attachment point = chain.attach(sphere.joint, sphere.centre);
  cell.settings.workspace = {{{-9, -9, -9}, {locate(frames, point).x + 2.0005, 9, 9}}, -9, {}, 0};
  const Columns columns = chain.columns(frames, point);
  const Joints motion = Rig(cell.settings).slide(cell.home, {});
  require(near((columns * motion).x, -0.0005, kSlidWithin), "each part of a real arm is eased away");
  const Joints steepest = project(columns, {1, 0, 0});
  return {motion, scaled(steepest, -0.0005 / (columns * steepest).x)};
}

inline void theToolKeepsItsAngle() {
  const Cell cell = sevenJoints();
  const Rig rig(cell.settings);
  const Jacobian jacobian = rig.chain.jacobian(rig.frames(cell.home));
  for (const Part part : {kTool, kHeld, kHand, kWrist}) {
    require(norm(jacobian.angular * eased(cell, part)[0]) < 1e-6, "the tool is shifted without being turned");
  }
  // Two rails share the work of shifting the tool along x, and the part rides only on the first, which does `share`.
  const auto takesLeast = [](Part part, double share) {
    Cell twin{gantry(), {}};
    auto& joints = twin.settings.chain.joints;
    joints[3].prismatic = true;
    joints[0].axis = {std::sqrt(share), std::sqrt(1 - share), 0};
    joints[1].axis = {0, 0, 1};
    joints[3].axis = {std::sqrt(1 - share), -std::sqrt(share), 0};
    twin.settings.chain.tip.position.z = 0.1;
    twin.settings.spheres[part].joint = 2;
    const auto [motion, least] = eased(twin, part);
    return near(motion, least, 2 * kSlidWithin);
  };
  require(takesLeast(kWrist, 0.48) && !takesLeast(kWrist, 0.52), "a part that does not go with it takes the least");
  require(takesLeast(kElbow, 0.52), "and so does the elbow");
}

inline void reshaping() {
  jointsStopShort();
  jointsSlowAlike();
  wedgedPartsGoLess();
  theToolKeepsItsAngle();
  partsSlideAlongWalls();
}

}  // namespace pawl::test
