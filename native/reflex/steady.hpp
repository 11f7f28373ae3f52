#pragma once

#include <optional>

#include "settings.hpp"

namespace pawl {

/// Turns the openings that a policy wishes for into goals. A wish that breaks a calm, or goes on the way of the last
/// goal, is a goal at once. One that turns back soon after is a goal only once it has lasted.
class Steady {
 public:
  explicit Steady(const Settings& settings) noexcept
      : seconds_(settings.output.gripSteadySeconds), widest_(settings.gripper.maxOpeningMetres) {}

  [[nodiscard]] bool on() const noexcept { return seconds_ > 0; }
  /// How far ahead the rows are asked whether a let-go is meant.
  [[nodiscard]] double aheadSeconds() const noexcept { return seconds_ / 2; }

  /// A wish to open closed fingers. What they drop cannot be undone, so one row is not enough.
  /// @param agreeing the share of the next rows that open too; NaN if there are none yet.
  [[nodiscard]] std::optional<double> letGo(double metres, double agreeing, double now) noexcept {
    if (std::isnan(agreeing) ? !std::isnan(lone_) : agreeing >= 0.5) return wish(metres, now);
    lone_ = std::isnan(agreeing) ? metres : kNotMeasured;
    loneAt_ = now;
    return std::nullopt;
  }

  [[nodiscard]] std::optional<double> wish(double metres, double now) noexcept {
    lone_ = kNotMeasured;
    if (metres != wish_) sameSince_ = now;
    wish_ = metres;
    if (!on() || std::isnan(goal_)) {
      anchor_ = metres;
      return take(metres < widest_ / 2 ? -1 : 1);
    }
    const bool calm = lasted(stirredAt_, now);
    const double change = metres - goal_;
    const bool onward = change * way_ > 0;
    const bool atEnd = metres <= 0 || metres >= widest_;
    const bool taken = (far(change) && (calm || onward)) || (onward && atEnd);
    if (taken || far(metres - anchor_)) {
      anchor_ = metres;
      stirredAt_ = now;
    }
    return taken ? take(change) : std::nullopt;
  }

  /// The wish that was held back, once it has lasted. A small change must have been exactly the same throughout.
  [[nodiscard]] std::optional<double> settle(double now) noexcept {
    if (!std::isnan(lone_) && lasted(loneAt_, now)) return wish(lone_, now);
    const double change = wish_ - goal_;
    if (std::isnan(change) || change == 0) return std::nullopt;
    return lasted(far(change) ? stirredAt_ : sameSince_, now) ? take(change) : std::nullopt;
  }

  /// Drops what was held back. The next wish is a goal at once.
  void forget() noexcept {
    goal_ = lone_ = kNotMeasured;
    stirredAt_ = -kInfinity;
  }

  void remember(Memory& memory);

 private:
  /// A wish that stays within this share of the widest gap only wanders.
  static constexpr double kBandShare = 0.1;

  [[nodiscard]] bool far(double change) const noexcept { return std::abs(change) > kBandShare * widest_; }
  [[nodiscard]] bool lasted(double since, double now) const noexcept { return now - since >= seconds_ - 1e-9; }

  [[nodiscard]] std::optional<double> take(double way) noexcept {
    way_ = way;
    goal_ = wish_;
    return goal_;
  }

  double seconds_;
  double widest_;
  double goal_ = kNotMeasured;
  /// Negative if the last goal was narrower than the one before.
  double way_ = 0;
  double wish_ = kNotMeasured;
  double sameSince_ = 0;
  /// Where and when the wish last left its band.
  double anchor_ = 0;
  double stirredAt_ = -kInfinity;
  /// A let-go that was the last row of its chunk, and waits for the next.
  double lone_ = kNotMeasured;
  double loneAt_ = 0;
};

}  // namespace pawl
