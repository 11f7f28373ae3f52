#pragma once

#include "senses.hpp"

namespace pawl {

/// Fires once when a level passes its threshold, and again only after it has stayed well below for a while.
class Threshold {
 public:
  explicit Threshold(double level) noexcept : level_(level) {}

  [[nodiscard]] bool crossed(double value, double now) noexcept {
    if (now - highAt_ >= kQuietSeconds) armed_ = true;
    if (value > level_ / 2) highAt_ = now;
    if (!armed_ || value <= level_) return false;
    armed_ = false;
    return true;
  }

  void remember(Memory& memory, const char* name);

 private:
  static constexpr double kQuietSeconds = 0.25;

  double level_;
  double highAt_ = -kInfinity;
  bool armed_ = true;
};

/// Watches one attempt for stillness and for the end of its budget.
class Watch {
 public:
  explicit Watch(const TriggerSettings& settings) noexcept : settings_(settings) {}

  void start(double until, double now) noexcept {
    watching_ = true;
    until_ = until;
    stillSince_ = now;
  }

  void end() noexcept { watching_ = false; }
  /// The stillness so far was the reflex's own.
  void excuse(double now) noexcept { stillSince_ = now; }

  /// True once, and that ends the watch.
  [[nodiscard]] bool budgetSpent(double now) noexcept {
    if (!watching_ || now < until_) return false;
    end();
    return true;
  }

  /// True after each period in which neither the tool nor the fingers have moved.
  [[nodiscard]] bool noProgress(const Pose& tool, double opening, double now) noexcept {
    if (!watching_) return false;
    const bool moved = norm(tool.position - tool_.position) > settings_.noProgressMetres ||
                       norm(turnBetween(tool_.rotation, tool.rotation)) > kTurnedRadians ||
                       std::abs(opening - opening_) > kFingersMovedMetres;
    if (!moved && now - stillSince_ < settings_.noProgressSeconds) return false;
    tool_ = tool;
    opening_ = opening;
    stillSince_ = now;
    return !moved;
  }

  void remember(Memory& memory);

 private:
  static constexpr double kTurnedRadians = 0.05;
  static constexpr double kFingersMovedMetres = 0.002;

  TriggerSettings settings_;
  bool watching_ = false;
  double until_ = 0;
  Pose tool_;
  double opening_ = kNotMeasured;
  double stillSince_ = 0;
};

}  // namespace pawl
