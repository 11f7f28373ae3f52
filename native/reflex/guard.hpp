#pragma once

#include <optional>

#include "fence.hpp"
#include "inverse.hpp"
#include "leash.hpp"
#include "trajectory.hpp"

namespace pawl {

/// Where an arm comes to rest, and after how long.
struct Rest {
  Joints joints{};
  double seconds = 0;
};

/// The limits on every command. It first reshapes the motion that is wanted, and then checks the whole trajectory that
/// came of it, braking included. Only that check is relied on for safety.
class Guard {
 public:
  Guard(const Settings& settings, const Chain& chain) noexcept;

  /// The next command may start wherever the arm is.
  void forgetCommanded() noexcept { commanded_.release(); }
  /// The measured arm is allowed to be wherever it is next seen.
  void forgetMeasured() noexcept { measured_.release(); }
  /// Zero when nothing is held.
  void setHeld(double radius, const Pose& tool) noexcept;
  /// Takes note of where the command has got to.
  void noteCommand(const Joints& q, const Frames& frames) noexcept;
  /// Takes note of the measured arm, and says if it has left its limits.
  [[nodiscard]] std::optional<Fault> noteMeasured(const Place& measured, const Frames& frames) noexcept;

  /// How far each joint may go from `q`, downwards and upwards.
  void jointRoom(const Joints& q, Joints& least, Joints& most) const noexcept;
  /// Bends a joint motion so that it slides along the boundaries that it would cross.
  [[nodiscard]] Joints slide(const Joints& q, const Frames& frames, Joints motion) const noexcept;
  /// Slows all joints alike until every joint and part is within its speed limit, with room to spare.
  [[nodiscard]] Joints slow(const Frames& frames, const Joints& velocity) const noexcept;
  /// Whether a trajectory from the last noted command keeps every limit until it is at rest.
  [[nodiscard]] bool admits(const Trajectory& trajectory, const Frames& start) const noexcept;
  /// For an arm that something else has set going at `rates`: a place ahead of it to brake to. The way there keeps
  /// every limit even if the arm is in truth still. With no room for that, it is nearer, or where the arm is.
  [[nodiscard]] Rest restFrom(const Place& measured, const Frames& frames, const Joints& rates) const noexcept;

  [[nodiscard]] const Leash& leash() const noexcept { return leash_; }

  void remember(Memory& memory);

 private:
  [[nodiscard]] bool jointsAdmit(const Trajectory& trajectory) const noexcept;
  [[nodiscard]] double fastestPart(const Frames& frames, const Centres& centres, const Joints& rates) const noexcept;
  /// The least distance by which a part clears what the check demands of it.
  [[nodiscard]] double spare(const Clearances& clearances) const noexcept;

  const Chain& chain_;
  Dynamics dynamics_;
  /// Near a boundary, a trajectory is checked this often.
  double finestSeconds_;
  Fence fence_;
  Leash leash_;
  Allowance commanded_;
  Allowance measured_;
  Clearances demanded_{};
  double spareAtStart_ = 0;
  double heldRadius_ = 0;
};

}  // namespace pawl
