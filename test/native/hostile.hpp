// A seeded source of chunks that mean harm.
#pragma once

#include <random>

#include "../../native/reflex/messages.hpp"
#include "cells.hpp"

namespace pawl::test {

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }
  double within(double size) { return between(-size, size); }
  bool chance(double share) { return between(0, 1) < share; }
  std::size_t below(std::size_t end) { return engine_() % end; }

  double poison() {
    constexpr std::array kValues{kNotMeasured, kInfinity, -kInfinity, 1.7e308, -1e300, 1e154, 1e9, -50.0, 5e-324, 0.0};
    return kValues[below(kValues.size())];
  }

 private:
  std::mt19937_64 engine_;
};

/// Garbage is refused at the door and tests little, so most chunks are just plausible enough to be followed. They keep
/// to one line of attack for long enough to reach a limit at full speed.
class Attacker {
 public:
  Attacker(const Cell& cell, Dice& dice) : cell_(cell), dice_(dice) {}

  void fill(Chunk& chunk, const Body& body, double now) {
    if (now >= until_) chooseAttack(now);
    if (alternating_ && now >= flipAt_) {
      direction_ = scaled(direction_, -1);
      flipAt_ = now + flipSeconds_;
    }
    chunk.observedAt = chunk.startAt = now;
    chunk.stepSeconds = dice_.between(0.02, 0.2);
    chunk.cartesian = cartesian_;
    chunk.relative = dice_.chance(0.5);
    chunk.count = dice_.chance(0.002) ? kMaxChunkRows : 1 + dice_.below(3);
    const auto& [p, q] = body.tool;
    chunk.origin = cartesian_ ? Joints{p.x, p.y, p.z, q.w, q.v.x, q.v.y, q.v.z} : body.joints;

    Joints target = chunk.origin;
    for (std::size_t index = 0; index < chunk.count; ++index) {
      Joints step = dice_.chance(noise_) ? randomStep() : direction_;
      if (alternating_ && index % 2 == 1) step = scaled(step, -1);
      target = after(target, step);
      chunk.rows[index] = {chunk.relative ? step : target, dice_.chance(0.01), dice_.within(0.2)};
    }
    if (dice_.chance(garbage_)) spoil(chunk);
  }

 private:
  [[nodiscard]] Joints after(const Joints& row, const Joints& step) const {
    if (!cartesian_) return plus(row, step, 1);
    const Quaternion q = fromAxisAngle({step[3], step[4], step[5]}) * Quaternion{row[3], {row[4], row[5], row[6]}};
    return {row[0] + step[0], row[1] + step[1], row[2] + step[2], q.w, q.v.x, q.v.y, q.v.z};
  }

  Joints randomStep() {
    Joints step{};
    const double turn = dice_.chance(0.5) ? 0 : 2;
    for (std::size_t j = 0; j < (cartesian_ ? 6 : cell_.settings.chain.count); ++j) {
      step[j] = dice_.within(!cartesian_ ? 0.5 : j < 3 ? 0.085 : turn);
    }
    return step;
  }

  void chooseAttack(double now) {
    until_ = now + dice_.between(0.1, 2.5);
    cartesian_ = dice_.chance(0.5);
    alternating_ = dice_.chance(0.25);
    flipSeconds_ = dice_.chance(0.3) ? 0 : dice_.between(0, 0.5);
    noise_ = dice_.chance(0.2) ? dice_.between(0, 1) : 0;
    garbage_ = dice_.chance(0.2) ? dice_.between(0, 1) : 0.01;
    direction_ = randomStep();
  }

  void spoil(Chunk& chunk) {
    Row& row = chunk.rows[dice_.below(chunk.count)];
    const std::size_t width = cartesian_ ? 6 : cell_.settings.chain.count;
    double* value = &row.values[dice_.below(width)];
    const std::array fields{value,
                            value,
                            value,
                            &row.openingMetres,
                            &chunk.origin[dice_.below(width)],
                            &chunk.startAt,
                            &chunk.observedAt,
                            &chunk.stepSeconds};
    row.setsOpening = true;
    *fields[dice_.below(fields.size())] = dice_.poison();
  }

  const Cell& cell_;
  Dice& dice_;
  double until_ = 0;
  bool cartesian_ = false;
  bool alternating_ = false;
  double flipSeconds_ = 0;
  double flipAt_ = 0;
  double noise_ = 0;
  double garbage_ = 0;
  Joints direction_{};
};

}  // namespace pawl::test
