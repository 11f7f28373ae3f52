#pragma once

#include <optional>

#include "messages.hpp"
#include "settings.hpp"
#include "steady.hpp"
#include "targets.hpp"

namespace pawl {

/// The gripper's command, and what its fingers say about it.
class Gripper {
 public:
  explicit Gripper(const Settings& settings) noexcept;

  /// The opening of the row that is due. One that chatters is held back, and a stray one does not let go.
  void command(double openingMetres, const Targets& targets, double now) noexcept;
  /// Commands an opening that was held back, once it has lasted.
  void settle(double now) noexcept;
  /// A hold or a stop keeps the grip, so what was held back is dropped.
  void keep() noexcept { steady_.forget(); }
  /// @param weight the downward force on the tool; NaN without the signal.
  [[nodiscard]] std::optional<Trigger> observe(const Fingers& fingers, double weight, double now) noexcept;

  /// Sending has ended. The driver keeps its goal, and the command is not repeated.
  void lapse() noexcept {
    current_ = false;
    keep();
  }
  /// While nothing is sent: fingers that someone has opened wide are open, whatever they were told.
  void yieldToHand(double now) noexcept;

  /// NaN before the first command, and after `lapse`.
  [[nodiscard]] double commanded() const noexcept { return current_ ? commanded_ : kNotMeasured; }
  [[nodiscard]] bool closed() const noexcept { return closed_; }
  [[nodiscard]] Grip grip() const noexcept;

  void remember(Memory& memory);

 private:
  enum class Phase : std::uint8_t { Open, Closing, Holding, Slipping, Empty, Blind, Opening };
  /// What the gripper's own detection and effort say is between the fingers.
  enum class Touch : std::uint8_t { Unsaid, Nothing, Something };

  void send(double openingMetres, double now) noexcept;
  void enter(Phase phase, double now) noexcept;
  [[nodiscard]] std::optional<Trigger> feel(double now, double readAt) noexcept;
  /// True once, when something that was touched has gone.
  [[nodiscard]] bool lostTouch(double now) noexcept;
  [[nodiscard]] std::optional<Trigger> guess(double weight, double now) noexcept;

  GripperSettings settings_;
  double payloadNewtons_;
  Steady steady_;
  double commanded_ = kNotMeasured;
  bool current_ = false;
  bool closed_ = false;
  Phase phase_ = Phase::Open;
  double phaseAt_ = 0;
  /// The command that the phase began under.
  double phaseCommand_ = 0;

  double opening_ = kNotMeasured;
  /// The widest and narrowest openings of this phase.
  double widest_ = -kInfinity;
  double narrowest_ = kInfinity;
  double stillOpening_ = kInfinity;
  double stillSince_ = 0;
  double heldOpening_ = 0;

  Touch touch_ = Touch::Unsaid;
  double touchSince_ = 0;
  /// `Something` has lasted in this phase.
  bool touched_ = false;

  double payload_ = 0;
  double lightAt_ = 0;
};

}  // namespace pawl
