// What each part keeps from one step to the next. Settings are left out, so that a replay may change them.
#include "memory.hpp"

#include <limits>

#include "reflex.hpp"

namespace pawl {

void Reflex::remember(Memory& memory) {
  double leaseAt = leaseAt_;
  memory.doubles("reflex.leaseAt", leaseAt);
  leaseAt_ = leaseAt;
  memory.doubles("reflex.now", now_);
  memory.doubles("reflex.steppedAt", steppedAt_);
  memory.doubles("reflex.period", period_);
  memory.doubles("reflex.leadIn", leadIn_);
  memory.doubles("reflex.leftAt", leftAt_);
  memory.doubles("reflex.leftJoints", leftJoints_);
  memory.doubles("reflex.carriedRadius", carriedRadius_);
  memory.doubles("reflex.followedAt", followedAt_);
  memory.doubles("reflex.clampedSeconds", clampedSeconds_);
  memory.doubles("reflex.toleratedNewtons", toleratedNewtons_);
  memory.flag("reflex.latched", latched_);
  memory.flag("reflex.engaged", engaged_);
  memory.flag("reflex.everEngaged", everEngaged_);
  memory.flag("reflex.mustRestart", mustRestart_);
  memory.flag("reflex.restarted", restarted_);
  memory.flag("reflex.beganBraking", beganBraking_);
  guard_.remember(memory);
  follower_.remember(memory);
  senses_.remember(memory);
  gripper_.remember(memory);
  contact_.remember(memory, "contact");
  spike_.remember(memory, "spike");
  watch_.remember(memory);
  gate_.remember(memory);
}

void Guard::remember(Memory& memory) {
  memory.doubles("guard.commanded", commanded_);
  memory.doubles("guard.measured", measured_);
  memory.doubles("guard.demanded", demanded_);
  memory.doubles("guard.spareAtStart", spareAtStart_);
  memory.doubles("guard.heldRadius", heldRadius_);
  fence_.remember(memory);
  leash_.remember(memory);
}

void Fence::remember(Memory& memory) {
  memory.doubles("fence.heldRadius", radii_[kHeld]);
  memory.doubles("fence.heldDepth", depths_[kHeld]);
}

void Leash::remember(Memory& memory) { memory.doubles("leash.measured", measured_); }

void Follower::remember(Memory& memory) {
  memory.doubles("follower.now", now_);
  memory.doubles("follower.motion", motion_);
  memory.doubles("follower.frames", frames_);
  memory.doubles("follower.place", place_);
  memory.doubles("follower.boldness", boldness_);
  memory.doubles("follower.gap", gap_);
  memory.doubles("follower.nearest", nearest_);
  memory.doubles("follower.nearestAt", nearestAt_);
  memory.flag("follower.driven", driven_);
  memory.flag("follower.settled", settled_);
  memory.flag("follower.clamped", clamped_);
  trajectories_[current_].remember(memory);
}

void Trajectory::remember(Memory& memory) {
  memory.doubles("trajectory.startAt", startAt_);
  memory.doubles("trajectory.points", points_);
  memory.whole<std::size_t>("trajectory.size", size_, kMaxTailPoints, 1);
}

void Senses::remember(Memory& memory) {
  memory.doubles("senses.observedAt", observedAt_);
  memory.doubles("senses.place", place_);
  memory.doubles("senses.frames", frames_);
  memory.doubles("senses.suspicion", suspicion_);
  memory.doubles("senses.repeats", repeats_);
  memory.doubles("senses.opening", opening_);
  memory.doubles("senses.openingAt", openingAt_);
  memory.doubles("senses.openingAge", openingAge_);
  memory.doubles("senses.gripEffort", gripEffort_);
  memory.doubles("senses.gripDetected", gripDetected_);
  memory.doubles("senses.load", load_);
  memory.doubles("senses.zero", zero_);
  memory.doubles("senses.loadAt", loadAt_);
  memory.doubles("senses.torque", torque_);
  memory.doubles("senses.usualTorque", usualTorque_);
  memory.doubles("senses.torqueAt", torqueAt_);
  memory.doubles("senses.acceleration", acceleration_);
}

void Gripper::remember(Memory& memory) {
  memory.doubles("gripper.commanded", commanded_);
  memory.doubles("gripper.phaseAt", phaseAt_);
  memory.doubles("gripper.phaseCommand", phaseCommand_);
  memory.doubles("gripper.opening", opening_);
  memory.doubles("gripper.widest", widest_);
  memory.doubles("gripper.narrowest", narrowest_);
  memory.doubles("gripper.stillOpening", stillOpening_);
  memory.doubles("gripper.stillSince", stillSince_);
  memory.doubles("gripper.heldOpening", heldOpening_);
  memory.doubles("gripper.payload", payload_);
  memory.doubles("gripper.lightAt", lightAt_);
  memory.flag("gripper.current", current_);
  memory.flag("gripper.closed", closed_);
  memory.whole("gripper.phase", phase_, Phase::Opening);
  memory.whole("gripper.touch", touch_, Touch::Something);
  memory.doubles("gripper.touchSince", touchSince_);
  memory.flag("gripper.touched", touched_);
  steady_.remember(memory);
}

void Steady::remember(Memory& memory) {
  memory.doubles("steady.goal", goal_);
  memory.doubles("steady.way", way_);
  memory.doubles("steady.wish", wish_);
  memory.doubles("steady.sameSince", sameSince_);
  memory.doubles("steady.anchor", anchor_);
  memory.doubles("steady.stirredAt", stirredAt_);
  memory.doubles("steady.lone", lone_);
  memory.doubles("steady.loneAt", loneAt_);
}

void Threshold::remember(Memory& memory, const char* name) {
  memory.doubles(std::string(name) + ".highAt", highAt_);
  memory.flag(std::string(name) + ".armed", armed_);
}

void Watch::remember(Memory& memory) {
  memory.doubles("watch.until", until_);
  memory.doubles("watch.tool", tool_);
  memory.doubles("watch.opening", opening_);
  memory.doubles("watch.stillSince", stillSince_);
  memory.flag("watch.watching", watching_);
}

void Gate::remember(Memory& memory) {
  memory.doubles("gate.epochAt", epochAt_);
  memory.whole("gate.epoch", epoch_, std::numeric_limits<std::uint32_t>::max());
  memory.whole("gate.subgoals", plan_.count, kMaxSubgoals);
  for (std::size_t i = 0; i < plan_.count; ++i) {
    const std::string name = "gate." + std::to_string(i);
    memory.whole(name + ".kind", plan_.effects[i].kind, EffectKind::Until);
    memory.whole<std::uint16_t>(name + ".subject", plan_.effects[i].subject, kMaxSubgoals);
    memory.flag(name + ".earned", earned_[i]);
    memory.whole(name + ".answer", answers_[i], Stance::Refutes);
  }
}

}  // namespace pawl
