#include "targets.hpp"

namespace pawl {
namespace {

/// A row's gripper command goes out as its step begins, as in the simulators that policies learn in, but no sooner
/// than this before it is due.
constexpr double kGripperLeadSeconds = 0.2;
constexpr double kShortestStepSeconds = 1e-3;
constexpr double kLongestStepSeconds = 60;
/// A slow row may be as far away as full speed covers in its time, up to this long.
constexpr double kLongestTravelSeconds = 2;

Pose toPose(const Joints& row) noexcept { return {{row[0], row[1], row[2]}, {row[3], {row[4], row[5], row[6]}}}; }

Joints toRow(const Pose& pose) noexcept {
  const auto& [p, q] = pose;
  return {p.x, p.y, p.z, q.w, q.v.x, q.v.y, q.v.z};
}

bool isNearlyUnit(const Quaternion& q) noexcept { return std::abs(norm(q) - 1) < 0.1; }

Fault unusable(const char* figures, double value) noexcept { return {FaultCode::NonFiniteTarget, figures, value}; }

}  // namespace

Targets::Targets(const Settings& settings) noexcept : limits_(settings.limits), dynamics_(settings) {}

std::optional<Fault> Targets::load(const Chunk& chunk, const Place& measured, double now,
                                   const LeadIn& leadIn) noexcept {
  clear();
  const double age = now - chunk.observedAt;
  if (!std::isfinite(age) || !std::isfinite(chunk.startAt)) return unusable("its times are not finite", 0);
  if (!(chunk.stepSeconds >= kShortestStepSeconds && chunk.stepSeconds <= kLongestStepSeconds)) {
    return unusable("its step is %g s, and must be from 0.001 to 60 s", chunk.stepSeconds);
  }
  if (chunk.startAt > now + kLongestStepSeconds) return unusable("it starts %g s from now", chunk.startAt - now);
  if (chunk.count == 0 || chunk.count > kMaxChunkRows)
    return unusable("it has %g rows", static_cast<double>(chunk.count));
  if (std::abs(age) > limits_.chunkAgeSeconds) {
    return Fault{FaultCode::ChunkTooOld, "it is %.3g s old, and the limit is %.3g s", age, limits_.chunkAgeSeconds};
  }

  std::optional<Fault> fault = convert(chunk);
  if (fault) return fault;
  count_ = chunk.count;
  cartesian_ = chunk.cartesian;
  startAt_ = chunk.startAt + std::max(std::min(now, leadIn.until) - std::max(chunk.startAt, leadIn.from), 0.0);
  readyAt_ = now;
  stepSeconds_ = chunk.stepSeconds;
  firstRow_ = rowAfter(now);
  nextOpening_ = 0;
  fault = checkDistances(measured, now);
  if (fault) clear();
  return fault;
}

void Targets::loadOne(const Place& goal, bool cartesian, double seconds, double now) noexcept {
  rows_[0] = {cartesian ? toRow(goal.tool) : goal.joints, false, 0};
  count_ = 1;
  cartesian_ = cartesian;
  startAt_ = readyAt_ = now;
  stepSeconds_ = std::max(seconds, kShortestStepSeconds);
  firstRow_ = nextOpening_ = 0;
}

std::optional<Fault> Targets::convert(const Chunk& chunk) noexcept {
  Joints before = chunk.origin;
  for (std::size_t index = 0; index < chunk.count; ++index) {
    const auto number = static_cast<double>(index);
    Row& row = rows_[index];
    row = chunk.rows[index];
    if (chunk.relative && chunk.cartesian) {
      const Joints& step = row.values;
      const Pose from = toPose(before);
      const Quaternion turn = fromAxisAngle({step[3], step[4], step[5]});
      row.values = toRow({from.position + Vec3{step[0], step[1], step[2]}, turn * from.rotation});
    } else if (chunk.relative) {
      row.values = plus(before, row.values, 1);
    }
    if (!isFinite(row.values) || (row.setsOpening && !std::isfinite(row.openingMetres))) {
      return unusable("row %g is not finite", number);
    }
    if (chunk.cartesian) {
      const Pose pose = toPose(row.values);
      if (!isNearlyUnit(pose.rotation)) return unusable("the rotation of row %g is not a unit quaternion", number);
      row.values = toRow({pose.position, normalised(pose.rotation)});
    }
    before = row.values;
  }
  return std::nullopt;
}

std::optional<Fault> Targets::checkDistances(const Place& measured, double now) const noexcept {
  Joints before = cartesian_ ? toRow(measured.tool) : measured.joints;
  for (std::size_t index = firstRow_; index < count_; ++index) {
    const bool first = index == firstRow_;
    const double travel = std::clamp(first ? dueAt(index) - now : stepSeconds_, 0.0, kLongestTravelSeconds);
    const Joints step = minus(rows_[index].values, before);
    before = rows_[index].values;
    if (cartesian_) {
      const double distance = norm(Vec3{step[0], step[1], step[2]});
      const double limit = limits_.targetStepMetres + dynamics_.toolSpeed * travel;
      if (distance <= limit) continue;
      const char* figures = first ? "the first row is %.3g m from the tool, and the limit is %.3g m"
                                  : "a row is %.3g m from the one before, and the limit is %.3g m";
      return Fault{FaultCode::TargetTooFar, figures, distance, limit};
    }
    for (std::size_t j = 0; j < kMaxJoints; ++j) {
      const double limit = limits_.targetStepRadians + dynamics_.velocity[j] * travel;
      if (std::abs(step[j]) <= limit) continue;
      const char* figures = first ? "the first row is %.3g rad from {joint}, and the limit is %.3g rad"
                                  : "a row moves {joint} by %.3g rad, and the limit is %.3g rad";
      return Fault{FaultCode::TargetTooFar, figures, std::abs(step[j]), limit, j};
    }
  }
  return std::nullopt;
}

void Targets::departFrom(const Place& commanded, double time) noexcept {
  startAt_ += time - readyAt_;
  readyAt_ = time;
  departure_ = cartesian_ ? toRow(commanded.tool) : commanded.joints;
  departAt_ = std::max(time, startAt_);
}

std::size_t Targets::rowAfter(double time) const noexcept {
  return static_cast<std::size_t>(std::clamp((time - startAt_) / stepSeconds_, 0.0, static_cast<double>(count_ - 1)));
}

Targets::Span Targets::spanAt(double time) const noexcept {
  const std::size_t row = std::max(rowAfter(time), firstRow_);
  const bool first = row == firstRow_;
  const double fromAt = first ? departAt_ : dueAt(row - 1);
  const double share = time >= dueAt(row) ? 1 : time <= fromAt ? 0 : (time - fromAt) / (dueAt(row) - fromAt);
  return {first ? departure_ : rows_[row - 1].values, rows_[row].values, share};
}

Joints Targets::jointsAt(double time) const noexcept {
  const Span span = spanAt(time);
  return plus(span.from, minus(span.to, span.from), span.share);
}

Pose Targets::poseAt(double time) const noexcept {
  const Span span = spanAt(time);
  const Pose from = toPose(span.from);
  const Pose to = toPose(span.to);
  return {from.position + (to.position - from.position) * span.share,
          fromAxisAngle(turnBetween(from.rotation, to.rotation) * span.share) * from.rotation};
}

std::optional<double> Targets::takeOpening(double now) noexcept {
  std::optional<double> opening;
  const double lead = std::min(stepSeconds_, kGripperLeadSeconds);
  for (; nextOpening_ < count_ && dueAt(nextOpening_) - lead <= now + 1e-9; ++nextOpening_) {
    if (rows_[nextOpening_].setsOpening) opening = rows_[nextOpening_].openingMetres;
  }
  return opening;
}

double Targets::wideShare(double metres, double seconds) const noexcept {
  const std::size_t end = std::min(count_, nextOpening_ + static_cast<std::size_t>(seconds / stepSeconds_ + 1e-6));
  double all = 0;
  double wide = 0;
  for (std::size_t index = nextOpening_; index < end; ++index) {
    if (!rows_[index].setsOpening) continue;
    ++all;
    if (rows_[index].openingMetres >= metres) ++wide;
  }
  return all > 0 ? wide / all : kNotMeasured;
}

}  // namespace pawl
