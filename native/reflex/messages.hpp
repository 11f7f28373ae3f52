#pragma once

#include <cstdint>

#include "faults.hpp"
#include "gate.hpp"
#include "math.hpp"

namespace pawl {

/// One reading of the arm. NaN means "not measured". src/robot/reflex/buffers.ts has the same layout.
struct Sample {
  double observedAt = kNotMeasured;
  double openingMetres = kNotMeasured;
  Vec3 force{kNotMeasured, kNotMeasured, kNotMeasured};
  Joints positions{};
  Joints efforts{};
  /// As `effort` and `detected` of `GripReading` in src/robot/parts.ts.
  double gripEffort = kNotMeasured;
  double gripDetected = kNotMeasured;
  /// How much older than the joints the opening is.
  double openingAgeSeconds = kNotMeasured;
};

/// What the gripper has lately said of itself.
struct Fingers {
  double opening = kNotMeasured;
  double effort = kNotMeasured;
  double detected = kNotMeasured;
  double ageSeconds = 0;
};

struct Motion {
  Joints position{};
  Joints velocity{};
  Joints acceleration{};
};

struct TimedPoint {
  double afterSeconds = 0;
  Motion motion;
};

inline constexpr std::size_t kMaxTailPoints = 16;

struct Command {
  /// While false, publish nothing; the other fields are stale.
  bool send = false;
  /// Its joints start from the measured ones, not from the command before. A trajectory then begins with a lead-in.
  bool restarted = false;
  double at = 0;
  /// NaN until a row has commanded the gripper since sending began.
  double openingMetres = kNotMeasured;
  Pose tool;
  Motion motion;
  /// What follows `at`, with constant jerk between points. The last point is at rest.
  std::array<TimedPoint, kMaxTailPoints> tail{};
  std::size_t tailLength = 0;
};

inline constexpr std::size_t kMaxChunkRows = 128;

/// As `ChunkRow` in src/core/reflex.ts. Unused values are zero.
struct Row {
  Joints values{};
  bool setsOpening = false;
  double openingMetres = 0;
};

struct Chunk {
  std::uint32_t epoch = 0;
  double observedAt = 0;
  double startAt = 0;
  double stepSeconds = 0;
  bool cartesian = false;
  bool relative = false;
  /// What a relative chunk starts from, in the form of an absolute row.
  Joints origin{};
  std::size_t count = 0;
  std::array<Row, kMaxChunkRows> rows{};
};

struct Request {
  enum class Kind : std::uint8_t { Follow, Hold, Raise, ClearStop, Carry, Watch, Plan, BeginAttempt, Judge };

  Kind kind = Kind::Hold;
  /// Comes back in the event that answers it.
  std::uint32_t ticket = 0;
  FaultCode code = FaultCode::InternalError;
  /// `Carry`: the radius. `Watch`: when the budget is spent.
  double value = 0;
  Chunk chunk;
  Plan plan;
  Look look;
};

// In the order of their lists in src/core/reflex.ts.
enum class Trigger : std::uint8_t { Closed, Release, Slip, Contact, TorqueSpike, NoProgress, BudgetSpent };
enum class Grip : std::uint8_t { Open, Moving, Holding, Empty, Unknown };

struct Event {
  enum class Kind : std::uint8_t { Trigger, Fault, Cleared, Answer };

  Kind kind = Kind::Trigger;
  double at = 0;
  std::uint32_t ticket = 0;
  Trigger trigger = Trigger::Closed;
  Fault fault;
  /// This fault is the one that latched the stop.
  bool latched = false;
  Ruling ruling;
};

/// As `Body` in src/core/reflex.ts, with NaN for what is not measured.
struct Body {
  double observedAt = 0;
  Joints joints{};
  Pose tool;
  double openingMetres = kNotMeasured;
  bool closed = false;
  Grip grip = Grip::Open;
  Vec3 force;
  bool atRest = true;
};

}  // namespace pawl
