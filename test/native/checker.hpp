// Judges commands from their positions and times alone. It reads the reflex's plain structs and calls none of its
// functions: the kinematics, the geometry and the derivatives are its own.
#pragma once

#include <array>
#include <cmath>
#include <cstdio>

#include "../../native/reflex/messages.hpp"
#include "../../native/reflex/settings.hpp"

namespace checker {

using Triple = std::array<double, 3>;
using Angles = std::array<double, 7>;
using Points = std::array<Triple, pawl::kParts>;

inline Triple triple(const pawl::Vec3& v) { return {v.x, v.y, v.z}; }
inline double apart(const Triple& a, const Triple& b) {
  return std::sqrt((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) + (a[2] - b[2]) * (a[2] - b[2]));
}

/// By the unit quaternion (w, u).
inline Triple turned(double w, const Triple& u, const Triple& p) {
  const double along = u[0] * p[0] + u[1] * p[1] + u[2] * p[2];
  Triple out;
  for (std::size_t i = 0; i < 3; ++i) {
    const double across = u[(i + 1) % 3] * p[(i + 2) % 3] - u[(i + 2) % 3] * p[(i + 1) % 3];
    out[i] = (2 * w * w - 1) * p[i] + 2 * along * u[i] + 2 * w * across;
  }
  return out;
}

/// Carries each sphere's centre from its joint down to the base.
inline Points locateParts(const pawl::Settings& settings, const Angles& q) {
  Points points;
  for (std::size_t part = 0; part < points.size(); ++part) points[part] = triple(settings.spheres[part].centre);
  for (std::size_t j = settings.chain.count; j-- > 0;) {
    const pawl::JointSpec& joint = settings.chain.joints[j];
    const double half = joint.prismatic ? 0 : q[j] / 2;
    const double slide = joint.prismatic ? q[j] : 0;
    const double sine = std::sin(half);
    const double cosine = std::cos(half);
    const Triple axis = triple(joint.axis);
    for (std::size_t part = 0; part < points.size(); ++part) {
      if (settings.spheres[part].joint < j) continue;
      Triple p = turned(cosine, {axis[0] * sine, axis[1] * sine, axis[2] * sine}, points[part]);
      for (std::size_t i = 0; i < 3; ++i) p[i] += axis[i] * slide;
      p = turned(joint.origin.rotation.w, triple(joint.origin.rotation.v), p);
      for (std::size_t i = 0; i < 3; ++i) points[part][i] = p[i] + triple(joint.origin.position)[i];
    }
  }
  return points;
}

/// For each limit, the largest share of it that was used; above 1 is a violation.
struct Usage {
  enum Limit {
    kVelocity,
    kAcceleration,
    kJerk,
    kSpeed,
    kLead,
    kRange,
    kWorkspace,
    kTable,
    kKeepOut,
    kEndsAtRest,
    kLeadIn,
    kLimits
  };
  static constexpr std::array kNames{"velocity",  "acceleration", "jerk",     "speed", "lead",   "range",
                                     "workspace", "table",        "keep-out", "rest",  "lead-in"};

  void note(Limit limit, double share) {
    if (share <= most[limit]) return;
    if (share <= 1) {
      most[limit] = share;
    } else if (++violations <= 5 && !quiet) {
      std::printf("beyond the %s limit: %.9g\n", kNames[limit], share);
    }
  }

  /// A boundary counts as fully used at no distance, and as unused a metre or a radian away.
  void noteRoom(Limit limit, double room) { note(limit, 1 - room); }

  std::array<double, kLimits> most{};
  long violations = 0;
  bool quiet = false;
};

/// One stream of commanded positions.
class Checker {
 public:
  Checker(const pawl::Settings& settings, Usage& usage) : settings_(&settings), usage_(&usage) {}

  /// A setpoint's restart is judged by `checkLead`. A trajectory's must be one resting point, far enough ahead for a
  /// quintic from the last command, and the commands must then stay there for that long.
  void restart(const pawl::Command& command) {
    if (std::isinf(settings_->output.maxLead)) {
      const pawl::TimedPoint& point = command.tail[0];
      const double seconds = point.afterSeconds;
      const bool rests = command.tailLength == 1 && point.motion.position == command.motion.position;
      usage_->note(Usage::kLeadIn, rests ? kShortestLeadInSeconds / seconds : 2);
      const pawl::Limits& limits = settings_->limits;
      for (std::size_t j = 0; seen_ > 0 && j < settings_->chain.count; ++j) {
        const double gap = std::fabs(point.motion.position[j] - differences_[0][j]);
        // A command that was still braking had a tail to play, which positions alone do not show.
        if (seen_ > 1 && differences_[1][j] != 0) continue;
        const double fastest = std::fmin(limits.jointVelocityRadPerS, settings_->chain.joints[j].maxVelocity);
        usage_->note(Usage::kLeadIn, 1.875 * gap / seconds / (fastest * limits.speedScale));
        usage_->note(Usage::kLeadIn, 5.77 * gap / (seconds * seconds) / limits.jointAccelerationRadPerS2);
      }
      stillUntil_ = command.at + seconds;
    }
    seen_ = 0;
  }

  void add(double time, const Angles& q) {
    const Points points = locateParts(*settings_, q);
    checkPlace(q, points);
    if (seen_ > 0 && time < stillUntil_ && q != differences_[0]) usage_->note(Usage::kLeadIn, 2);
    const pawl::Limits& limits = settings_->limits;
    for (std::size_t part = 0; seen_ > 0 && part < points.size(); ++part) {
      const double speed = apart(points[part], points_[part]) / (time - times_[0]);
      usage_->note(Usage::kSpeed, speed / (limits.toolSpeedMetresPerS * limits.speedScale));
    }
    // The nth divided difference, times n factorial, equals the nth derivative somewhere between its points.
    for (std::size_t j = 0; j < settings_->chain.count; ++j) {
      const double fastest = std::fmin(limits.jointVelocityRadPerS, settings_->chain.joints[j].maxVelocity);
      const Triple bounds{fastest * limits.speedScale, limits.jointAccelerationRadPerS2 / 2,
                          limits.jointJerkRadPerS3 / 6};
      double difference = q[j];
      for (std::size_t order = 0; order < 3; ++order) {
        const double before = differences_[order][j];
        differences_[order][j] = difference;
        if (order >= seen_) break;
        difference = (difference - before) / (time - times_[order]);
        usage_->note(static_cast<Usage::Limit>(order), std::fabs(difference) / bounds[order]);
      }
    }
    times_ = {time, times_[0], times_[1]};
    points_ = points;
    ++seen_;
  }

  /// What a controller would do if this command, which has been added, were the last: cubic splines through the tail.
  void playTail(const pawl::Command& command) const {
    constexpr double kStride = 0.003;
    Checker future = *this;
    pawl::TimedPoint from{0, command.motion};
    double time = kStride;
    for (std::size_t index = 0; index < command.tailLength; from = command.tail[index++]) {
      const pawl::TimedPoint& to = command.tail[index];
      const double span = to.afterSeconds - from.afterSeconds;
      for (; time < to.afterSeconds; time += kStride) {
        const double s = (time - from.afterSeconds) / span;
        Angles q;
        for (std::size_t j = 0; j < q.size(); ++j) {
          q[j] = from.motion.position[j] + s * s * (3 - 2 * s) * (to.motion.position[j] - from.motion.position[j]) +
                 span * s * (1 - s) * ((1 - s) * from.motion.velocity[j] - s * to.motion.velocity[j]);
        }
        future.add(command.at + time, q);
      }
    }
    for (int still = 0; still < 3; ++still) future.add(command.at + time + still * kStride, from.motion.position);
  }

  void checkEnd(const pawl::Command& command) const {
    bool rests = command.tailLength > 0;
    for (std::size_t j = 0; rests && j < 7; ++j) {
      const pawl::Motion& end = command.tail[command.tailLength - 1].motion;
      rests = end.velocity[j] == 0 && end.acceleration[j] == 0;
    }
    const bool opening = !(command.openingMetres < 0 || command.openingMetres > settings_->gripper.maxOpeningMetres);
    usage_->note(Usage::kEndsAtRest, rests && opening ? 1 : 2);
  }

  void checkLead(const Angles& commanded, const Angles& measured) const {
    double lead = 0;
    for (std::size_t j = 0; j < commanded.size(); ++j) lead = std::fmax(lead, std::fabs(commanded[j] - measured[j]));
    if (settings_->output.cartesian) {
      lead = apart(locateParts(*settings_, commanded)[pawl::kTool], locateParts(*settings_, measured)[pawl::kTool]);
    }
    usage_->note(Usage::kLead, lead / settings_->output.maxLead);
  }

 private:
  static constexpr double kShortestLeadInSeconds = 0.299;

  void checkPlace(const Angles& q, const Points& points) const {
    for (std::size_t j = 0; j < settings_->chain.count; ++j) {
      usage_->noteRoom(Usage::kRange, q[j] - settings_->chain.joints[j].lower);
      usage_->noteRoom(Usage::kRange, settings_->chain.joints[j].upper - q[j]);
    }
    const pawl::Workspace& workspace = settings_->workspace;
    for (std::size_t part = 0; part < points.size(); ++part) {
      const Triple& p = points[part];
      const double radius = settings_->spheres[part].radius;
      // So that it can be set down, a held thing is taken to reach half of its radius below the tool.
      const double depth = part == pawl::kHeld ? radius / 2 : radius;
      usage_->noteRoom(Usage::kTable, p[2] - depth - workspace.tableHeightMetres);
      for (std::size_t i = 0; i < 3; ++i) {
        usage_->noteRoom(Usage::kWorkspace, p[i] - radius - triple(workspace.box.min)[i]);
        usage_->noteRoom(Usage::kWorkspace, triple(workspace.box.max)[i] - p[i] - radius);
      }
      for (std::size_t box = 0; box < workspace.keepOutCount; ++box) {
        const Triple low = triple(workspace.keepOuts[box].min);
        const Triple high = triple(workspace.keepOuts[box].max);
        Triple nearest;
        for (std::size_t i = 0; i < 3; ++i) nearest[i] = p[i] < low[i] ? low[i] : p[i] > high[i] ? high[i] : p[i];
        usage_->noteRoom(Usage::kKeepOut, apart(p, nearest) - radius - 1e-9);
      }
    }
  }

  const pawl::Settings* settings_;
  Usage* usage_;
  std::size_t seen_ = 0;
  double stillUntil_ = 0;
  Triple times_{};
  std::array<Angles, 3> differences_{};
  Points points_{};
};

}  // namespace checker
