#pragma once

#include <cstdint>

#include "chain.hpp"

namespace pawl {

class Memory;

// The keys are those of the config, which documents them.

/// What the guard keeps within bounds, each as a sphere.
enum Part : std::uint8_t { kTool, kHeld, kHand, kWrist, kElbow };
inline constexpr std::size_t kParts = 5;
inline constexpr std::size_t kMaxKeepOuts = 16;

struct Sphere {
  std::size_t joint = 0;
  Vec3 centre;
  double radius = 0;
};

struct Box {
  Vec3 min;
  Vec3 max;
};

struct Limits {
  double speedScale = 0;
  double jointVelocityRadPerS = 0;
  double jointAccelerationRadPerS2 = 0;
  double jointJerkRadPerS3 = 0;
  double toolSpeedMetresPerS = 0;
  double forceNewtons = kInfinity;
  double targetStepRadians = 0;
  double targetStepMetres = 0;
  double chunkAgeSeconds = 0;
  double sampleAgeSeconds = 0;
  double sampleJumpRadians = 0;
  double leaseSeconds = 0;
  double clampingSeconds = 0;
};

struct Workspace {
  Box box;
  double tableHeightMetres = 0;
  std::array<Box, kMaxKeepOuts> keepOuts{};
  std::size_t keepOutCount = 0;
};

struct GripperSettings {
  double maxOpeningMetres = 0;
  double emptyBelowMetres = 0;
  double startDelaySeconds = 0;
  double stillSeconds = 0;
  double travelSeconds = 0;
  double holdingEffort = kInfinity;
  bool detects = true;
};

struct TriggerSettings {
  double contactNewtons = 0;
  double torqueSpikeNewtonMetres = 0;
  double payloadNewtons = 0;
  double noProgressSeconds = 0;
  double noProgressMetres = 0;
};

enum class WrenchFrame : std::uint8_t { None, Base, Tool };

struct Output {
  /// The controller chooses the joints; the lead and the tolerance are then in metres.
  bool cartesian = false;
  double maxLead = kInfinity;
  double followingTolerance = 0;
  bool opening = false;
  bool effort = false;
  WrenchFrame wrench = WrenchFrame::None;
  /// Only for the replay of a recording from before a stall was a stop.
  bool ignoresStalls = false;
  /// How long an opening that turns back must last to be sent. With zero, every opening is sent.
  double gripSteadySeconds = 0;
};

struct Settings {
  ChainSpec chain;
  std::array<Sphere, kParts> spheres{};
  /// What the force reads along the base's z, with a free and empty hand.
  double freeHandNewtons = 0;
  Limits limits;
  Workspace workspace;
  GripperSettings gripper;
  TriggerSettings triggers;
  Output output;
};

/// The follower changes its jerk this often, whatever the rate of samples.
inline constexpr double kSegmentSeconds = 0.01;

/// The limits on motion, as the follower and the guard use them.
struct Dynamics {
  explicit Dynamics(const Settings& settings) noexcept
      : jerk(kRounding * settings.limits.jointJerkRadPerS3),
        acceleration(std::min(kRounding * settings.limits.jointAccelerationRadPerS2, jerk * kLongestRampSeconds / 2)),
        rampSeconds(std::max(2 * acceleration / jerk, kSegmentSeconds)),
        toolSpeed(settings.limits.toolSpeedMetresPerS * settings.limits.speedScale) {
    for (std::size_t j = 0; j < kMaxJoints; ++j) {
      const double stated = std::min(settings.chain.joints[j].maxVelocity, settings.limits.jointVelocityRadPerS);
      velocity[j] = kRounding * stated * settings.limits.speedScale;
    }
  }

  /// Keeps rounding, here or in a controller, from crossing a limit.
  static constexpr double kRounding = 0.999;
  static constexpr double kLongestRampSeconds = 0.2;

  double jerk;
  double acceleration;
  /// Long enough to change between any two permitted accelerations.
  double rampSeconds;
  double toolSpeed;
  Joints velocity{};
};

}  // namespace pawl
