#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace pawl {

/// In the order of `kFaults`, and of `FAULT_CODES` in src/core/faults.ts.
enum class FaultCode : std::uint8_t {
  NonFiniteTarget,
  TargetTooFar,
  ChunkTooOld,
  SustainedClamping,
  ForceLimit,
  NotFollowing,
  JointsStale,
  JointsJumped,
  OutsideLimits,
  LeaseExpired,
  QueueFull,
  PolicyUnreachable,
  PolicyLate,
  PolicyInvalid,
  PolicyFailed,
  CameraStale,
  CameraLost,
  Interrupted,
  InternalError,
  EmergencyStop,
  RobotStopped,
  ControllerFault,
  GripperFault,
};

/// Both drop the queued motion, brake and keep the grip. A stop also latches.
enum class Response : std::uint8_t { Hold, Stop };

struct FaultRow {
  const char* code;
  Response response;
  const char* cause;
  const char* nextStep;
};

inline constexpr std::array kFaults{
    FaultRow{"nonFiniteTarget", Response::Hold, "A chunk holds a value that cannot be used",
             "Check the policy's output and its preset."},
    FaultRow{"targetTooFar", Response::Hold, "A target is too far away",
             "Check the preset's units and frame, and whether its rows are absolute or relative."},
    FaultRow{"chunkTooOld", Response::Hold, "A chunk's observation is out of date",
             "Check the policy's latency, or raise limits.chunkAgeSeconds."},
    FaultRow{"sustainedClamping", Response::Stop, "The targets stay beyond what the arm may reach",
             "Check that the task lies within the workspace and that nothing blocks the arm."},
    FaultRow{"forceLimit", Response::Stop, "The force on the tool is over its limit",
             "Free the arm, then resume; or raise limits.forceNewtons."},
    FaultRow{"notFollowing", Response::Stop, "The arm does not follow its commands",
             "Check that its controller is active and that nothing blocks it."},
    FaultRow{"jointsStale", Response::Stop, "The arm's state is out of date",
             "Check the robot's driver, its connection and the clocks."},
    FaultRow{"jointsJumped", Response::Stop, "The joint samples jump",
             "Check the encoders, and that only one source publishes these joints."},
    FaultRow{"outsideLimits", Response::Stop, "The arm is measured outside its limits",
             "Check the URDF and the workspace against the cell. After resuming, it may move back in."},
    FaultRow{"leaseExpired", Response::Hold, "The lease on queued motion ran out",
             "Look for work that stalls Pawl's main thread, or raise limits.leaseSeconds."},
    FaultRow{"queueFull", Response::Stop, "A queue of the reflex overflowed",
             "Check that joint samples arrive and that chunks come at 50 Hz or less."},
    FaultRow{"policyUnreachable", Response::Hold, "The policy server cannot be reached",
             "Check that it runs, and its URL."},
    FaultRow{"policyLate", Response::Hold, "The policy did not answer in time", "Check the server's load."},
    FaultRow{"policyInvalid", Response::Hold, "The policy's answer cannot be used",
             "Check that the preset matches the model that is served."},
    FaultRow{"policyFailed", Response::Hold, "The policy failed", "Read the server's log."},
    FaultRow{"cameraStale", Response::Hold, "A camera gives no fresh picture", "Check its driver and its cable."},
    FaultRow{"cameraLost", Response::Stop, "A camera did not come back", "Restart its driver, then resume."},
    FaultRow{"interrupted", Response::Stop, "Pawl was told to stop", "Check the cell before it goes on."},
    FaultRow{"internalError", Response::Stop, "Pawl failed", "Restart it, and report this message."},
    FaultRow{"emergencyStop", Response::Stop, "The emergency stop is pressed",
             "Make the cell safe and release it, then resume."},
    FaultRow{"robotStopped", Response::Stop, "The robot has stopped itself",
             "Clear the cause at the robot, then resume."},
    FaultRow{"controllerFault", Response::Stop, "The arm's controller cannot go on", "Read its log, then resume."},
    FaultRow{"gripperFault", Response::Stop, "The gripper has failed",
             "Check its power, its cable and what it holds, then resume."},
};
static_assert(kFaults.size() == static_cast<std::size_t>(FaultCode::GripperFault) + 1);

constexpr const FaultRow& rowOf(FaultCode code) noexcept { return kFaults[static_cast<std::size_t>(code)]; }

/// One occurrence. Its text is made later, outside the step.
struct Fault {
  FaultCode code = FaultCode::InternalError;
  /// A literal `printf` format for `value` and `limit`. In it, `{joint}` or `{part}` stands for `subject`.
  const char* figures = "";
  double value = 0;
  double limit = 0;
  std::size_t subject = 0;
};

}  // namespace pawl
