#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace pawl {

class Memory;

// Each enum is in the order of its list in src/core.
enum class EffectKind : std::uint8_t { Held, In, On, At, Open, Closed, TurnedOn, TurnedOff, Until };
/// The last four stand for the witnesses that a user adds and for the VLM, by what the user grants them.
enum class Witness : std::uint8_t {
  Grip,
  SceneTracks,
  WristTracks,
  Identity,
  Weight,
  Geometry,
  Person,
  Vetoes,
  Confirms,
  SlowVetoes,
  SlowConfirms
};
enum class Stance : std::uint8_t { CannotTell, Supports, Refutes };
enum class Verdict : std::uint8_t { Unknown, Achieved, Failed };
enum class Basis : std::uint8_t { Ruled, NoEvidence, Disagreement, OldEpoch, OutOfTurn, Stopped };
enum class Change : std::uint8_t { None, Advanced, RolledBack };

inline constexpr std::size_t kEffectKinds = 9;
inline constexpr std::size_t kWitnesses = 11;
inline constexpr std::size_t kMaxSubgoals = 64;
inline constexpr std::size_t kMaxClaims = 16;

/// Equal names have equal `subject` numbers.
struct Effect {
  EffectKind kind = EffectKind::Held;
  std::uint16_t subject = 0;
};

struct Plan {
  std::array<Effect, kMaxSubgoals> effects{};
  std::size_t count = 0;
  /// This many subgoals are those of the plan before, and stay earned if they were.
  std::size_t kept = 0;
};

struct Claim {
  Witness witness = Witness::Grip;
  Stance stance = Stance::CannotTell;
  double observedAt = 0;
};

/// The claims about one subgoal, and the epoch of the attempt that asked for them.
struct Look {
  std::size_t subgoal = 0;
  std::uint32_t epoch = 0;
  std::array<Claim, kMaxClaims> claims{};
  std::size_t count = 0;
};

struct Ruling {
  std::size_t subgoal = 0;
  Verdict verdict = Verdict::Unknown;
  Basis basis = Basis::NoEvidence;
  Change change = Change::None;
  std::size_t pointer = 0;
  std::uint32_t epoch = 0;
};

/// The only writer of the pointer. Real-time: never allocates, waits or logs.
class Gate {
 public:
  /// A claim about an older observation is not heard.
  static constexpr double kMaxClaimAgeSeconds = 2.0;
  static constexpr double kMaxSlowClaimAgeSeconds = 60.0;

  /// Whether these witnesses (bit `Witness`) can confirm the effect between them.
  [[nodiscard]] static bool canConfirm(EffectKind kind, std::uint32_t witnesses) noexcept;

  /// Starts a plan with nothing earned but what it keeps, under a new epoch.
  void start(const Plan& plan, double now) noexcept;
  /// From here on, looks and chunks of earlier epochs are dropped.
  void newEpoch(double now) noexcept;
  /// A rollback starts a new epoch. While `stopped`, nothing changes.
  [[nodiscard]] Ruling judge(const Look& look, double now, bool stopped) noexcept;

  [[nodiscard]] std::size_t pointer() const noexcept;
  [[nodiscard]] std::uint32_t epoch() const noexcept { return epoch_; }

  void remember(Memory& memory);

 private:
  [[nodiscard]] bool consumes(std::size_t later, std::size_t earlier) const noexcept;
  [[nodiscard]] bool placesGrasp(std::size_t subgoal) const noexcept;
  [[nodiscard]] bool watched(std::size_t subgoal) const noexcept;
  [[nodiscard]] bool due(std::size_t subgoal) const noexcept;
  void setEarned(std::size_t subgoal, bool earned) noexcept;

  Plan plan_;
  std::array<bool, kMaxSubgoals> earned_{};
  /// By subgoal, what a person said in this epoch.
  std::array<Stance, kMaxSubgoals> answers_{};
  std::uint32_t epoch_ = 0;
  /// Evidence from before the epoch began says nothing about this attempt.
  double epochAt_ = 0;
};

}  // namespace pawl
