// A setpoint's lead over the measured arm.
#pragma once

#include "rig.hpp"

namespace pawl::test {

inline constexpr Joints kTiedAt{0.1, 0.2, 0.3, 0.4};

inline Settings leashed(bool cartesian, double lead = 0.1) {
  Settings settings = gantry();
  settings.output.cartesian = cartesian;
  settings.output.maxLead = lead;
  return settings;
}

inline double leadOf(const Settings& settings, const Joints& ahead) {
  Rig rig(settings);
  rig.measure(kTiedAt);
  const Joints q = plus(kTiedAt, ahead, 1);
  return rig.guard.leash().lead(q, rig.frames(q));
}

inline double shareOf(const Settings& settings, const Joints& ahead, const Joints& motion) {
  Rig rig(settings);
  rig.measure(kTiedAt);
  const Joints q = plus(kTiedAt, ahead, 1);
  return rig.guard.leash().share(q, rig.frames(q), motion);
}

inline void leads() {
  const Settings joints = leashed(false);
  const Settings poses = leashed(true);
  require(near(leadOf(joints, {0.03, -0.04}), 0.04), "in joints, the lead is the farthest one's");
  require(near(leadOf(poses, {0.03, -0.04, 0, 0.2}), 0.05), "in poses, it is the tool's distance");
  require(near(leadOf(poses, {0.03, -0.04, 0, 0.7}), 0.07), "or its turn, at 0.1 m a radian");
  require(shareOf(gantry(), {}, {1, 1, 1, 1}) == 1, "an output with a stop of its own has no leash");

  for (const Settings* settings : {&joints, &poses}) {
    for (std::size_t j = 0; j < 4; ++j) {
      const double unit = settings->output.cartesian && j == 3 ? 10 : 1;
      const auto share = [&](double ahead, double motion) {
        return shareOf(*settings, only(j, unit * ahead), only(j, unit * motion));
      };
      require(near(share(0.02, 0.3), 0.25) && near(share(0.02, -0.23), 0.5), "a motion ends at 95% of the lead");
      require(share(0.02, 0.07) == 1 && share(0.02, 0) == 1, "a shorter one is whole");
      require(near(share(0.094, 0.004), 0.25), "a small one is cut too");
      require(near(share(0.2, 0.05), 0), "from beyond the lead, no motion goes farther");
      require(near(share(0.2, -0.8), 0.5), "nor farther beyond it on the other side");
    }
  }
  require(near(shareOf(poses, {0.057}, {0, 0.152}), 0.5), "the tool's lead is round");
  require(shareOf(poses, {0.01, 0, 0, 0.1}, {0.01, 0, 0, 0.1}) == 1, "no share is over the whole");
}

}  // namespace pawl::test
