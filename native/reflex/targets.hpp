#pragma once

#include <optional>

#include "messages.hpp"
#include "settings.hpp"

namespace pawl {

/// Where the arm is, or is told to be.
struct Place {
  Joints joints{};
  Pose tool;
};

/// The time after a restart in which the command stands still, so that the controller can glide to it.
struct LeadIn {
  double from = -kInfinity;
  double until = -kInfinity;
};

/// The chunk that is being followed, as absolute targets in time.
class Targets {
 public:
  explicit Targets(const Settings& settings) noexcept;

  /// Replaces what is queued. After a fault, nothing is. Time that has passed in the lead-in uses up no rows.
  [[nodiscard]] std::optional<Fault> load(const Chunk& chunk, const Place& measured, double now,
                                          const LeadIn& leadIn) noexcept;
  /// Replaces what is queued with one row of the reflex's own, due in `seconds`.
  void loadOne(const Place& goal, bool cartesian, double seconds, double now) noexcept;
  /// The way to the first row that was still to come starts here, at `time`. The rows wait until then.
  void departFrom(const Place& commanded, double time) noexcept;
  void clear() noexcept { count_ = 0; }

  [[nodiscard]] bool active() const noexcept { return count_ > 0; }
  [[nodiscard]] bool cartesian() const noexcept { return cartesian_; }
  [[nodiscard]] bool rowsToCome(double now) const noexcept { return active() && now < dueAt(count_ - 1); }
  /// Straight between rows, and at the last one once it is due.
  [[nodiscard]] Joints jointsAt(double time) const noexcept;
  [[nodiscard]] Pose poseAt(double time) const noexcept;
  /// The newest gripper command that has come due since the last call.
  [[nodiscard]] std::optional<double> takeOpening(double now) noexcept;
  /// The share of the gripper commands in the `seconds` after that one that are at least this wide. NaN with none.
  [[nodiscard]] double wideShare(double metres, double seconds) const noexcept;

 private:
  struct Span {
    const Joints& from;
    const Joints& to;
    double share;
  };

  [[nodiscard]] double dueAt(std::size_t row) const noexcept {
    return startAt_ + static_cast<double>(row + 1) * stepSeconds_;
  }
  [[nodiscard]] std::size_t rowAfter(double time) const noexcept;
  [[nodiscard]] Span spanAt(double time) const noexcept;
  [[nodiscard]] std::optional<Fault> convert(const Chunk& chunk) noexcept;
  [[nodiscard]] std::optional<Fault> checkDistances(const Place& measured, double now) const noexcept;

  Limits limits_;
  Dynamics dynamics_;
  /// Cartesian rows hold a position and a unit quaternion.
  std::array<Row, kMaxChunkRows> rows_{};
  std::size_t count_ = 0;
  bool cartesian_ = false;
  double startAt_ = 0;
  /// When `firstRow_` is the next to come.
  double readyAt_ = 0;
  double stepSeconds_ = 1;
  std::size_t firstRow_ = 0;
  std::size_t nextOpening_ = 0;
  Joints departure_{};
  double departAt_ = 0;
};

}  // namespace pawl
