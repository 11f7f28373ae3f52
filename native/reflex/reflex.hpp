#pragma once

#include <atomic>
#include <optional>

#include "follower.hpp"
#include "gate.hpp"
#include "gripper.hpp"
#include "queue.hpp"
#include "senses.hpp"
#include "triggers.hpp"
#include "way_back.hpp"

namespace pawl {

/// The one door to the arm. `step`, `tick` and `body` belong to one thread; the queues and the lease may be used from
/// one other. It is large, so make it on the heap.
class Reflex {
 public:
  static constexpr std::size_t kMaxRequests = 64;
  static constexpr std::size_t kMaxEvents = 256;

  explicit Reflex(const Settings& settings) noexcept;

  /// For each joint sample. Real-time: never allocates, waits or logs.
  void step(const Sample& sample, double now, Command& command) noexcept;
  /// From a timer, so that requests are read and silence is noticed. It sends only when it has begun to brake.
  void tick(double now, Command& command) noexcept;

  /// Queues the request that `fill` writes in place. If there is no room, it returns false and the arm stops.
  template <typename Fill>
  bool request(Request::Kind kind, const Fill& fill) {
    Request* slot = requests_.back();
    if (slot == nullptr) {
      overflowed_ = true;
      return false;
    }
    slot->kind = kind;
    fill(*slot);
    requests_.push();
    return true;
  }

  void renewLease(double now) noexcept { leaseAt_ = now; }
  [[nodiscard]] bool hasEvents() const noexcept { return events_.front() != nullptr; }
  [[nodiscard]] std::optional<Event> nextEvent() noexcept;

  [[nodiscard]] std::optional<Body> body() const noexcept;
  /// How far the commanded tool is from where the chunk wants it now; zero with no chunk.
  [[nodiscard]] double alteredMetres() const noexcept;
  /// Where a stop may send an arm that is measured to move at `rates` while the reflex is not commanding it.
  [[nodiscard]] Rest restFrom(const Joints& rates) const noexcept {
    return guard_.restFrom(senses_.place(), senses_.frames(), rates);
  }
  [[nodiscard]] const Chain& chain() const noexcept { return chain_; }

  /// At rest with both queues empty, so that `remember` covers all that later steps depend on.
  [[nodiscard]] bool quiet() const noexcept {
    return (!everEngaged_ || atRest()) && requests_.front() == nullptr && !hasEvents() && !overflowed_;
  }
  /// Saves a quiet reflex, or makes a new one the same as that, so that a replay can start between two tasks.
  void remember(Memory& memory);

 private:
  void setTime(double now) noexcept;
  /// Brings the command up to now, from a turn at `before`.
  void advance(double before) noexcept;
  void sense(const Sample& sample) noexcept;
  void checkArm() noexcept;
  void serve() noexcept;
  void answer(const Request& request) noexcept;
  void accept(const Chunk& chunk) noexcept;
  void engage() noexcept;
  [[nodiscard]] bool mayCarryOn() const noexcept;
  void depart() noexcept;
  void disengage() noexcept;
  void tolerateForce() noexcept;
  void clearStop() noexcept;
  void move() noexcept;
  void write(bool send, Command& command) noexcept;

  void hold() noexcept;
  void raise(const Fault& fault, std::uint32_t ticket = 0) noexcept;
  void fire(Trigger trigger) noexcept;
  void emit(Event event) noexcept;
  [[nodiscard]] bool leased() const noexcept { return now_ - leaseAt_ <= limits_.leaseSeconds; }
  [[nodiscard]] bool leadingIn() const noexcept { return now_ < leadIn_.until; }
  /// The command has come to its end, though rows may be waiting.
  [[nodiscard]] bool ended() const noexcept {
    return !leadingIn() && !wayBack_.active() && follower_.trajectory().endedBy(now_);
  }
  [[nodiscard]] bool atRest() const noexcept { return !targets_.active() && ended(); }
  [[nodiscard]] bool finished() const noexcept { return engaged_ && atRest() && (latched_ || !leased()); }

  Limits limits_;
  Output output_;
  Chain chain_;
  Guard guard_;
  Follower follower_;
  Targets targets_;
  WayBack wayBack_;
  Senses senses_;
  Gripper gripper_;
  Threshold contact_;
  Threshold spike_;
  Watch watch_;
  Gate gate_;

  Queue<Request, kMaxRequests> requests_;
  Queue<Event, kMaxEvents> events_;
  std::atomic<double> leaseAt_{-kInfinity};
  std::atomic<bool> overflowed_{false};
  static_assert(std::atomic<double>::is_always_lock_free);

  double now_ = -kInfinity;
  double steppedAt_ = -kInfinity;
  /// The longest recent time between steps.
  double period_ = 0;
  bool latched_ = false;
  /// Commands are being sent: from a chunk until the arm is at rest without a lease, or stopped.
  bool engaged_ = false;
  bool everEngaged_ = false;
  /// The next motion must start from the measured state.
  bool mustRestart_ = true;
  /// The command has restarted, and has not been sent since.
  bool restarted_ = false;
  LeadIn leadIn_;
  /// When sending last ended, and the measured joints then.
  double leftAt_ = -kInfinity;
  Joints leftJoints_{};
  bool beganBraking_ = false;
  double carriedRadius_ = 0;
  double followedAt_ = 0;
  double clampedSeconds_ = 0;
  /// At the start and after a stop, the force that was already there; the arm may back away from it.
  double toleratedNewtons_ = 0;
};

}  // namespace pawl
