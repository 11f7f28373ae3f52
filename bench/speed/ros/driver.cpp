// A stand-in arm that sends joint samples at 1 kHz to one responder at a time, and times each reply.
//
// The arguments are the responders' namespaces, with Pawl's first. Each line of input, "INDEX SAMPLES", is one turn,
// and is answered by a line of JSON. Outside its own turns Pawl gets 50 samples a second, so that its task goes on.
#include <poll.h>
#include <rmw/rmw.h>
#include <rosidl_runtime_c/primitives_sequence_functions.h>
#include <rosidl_runtime_c/string_functions.h>
#include <std_msgs/msg/float64_multi_array.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <iostream>
#include <vector>

#include "node.hpp"

namespace bench {
namespace {

using Nanos = std::int64_t;

constexpr Nanos kSecond = 1'000'000'000;
constexpr Nanos kPeriod = kSecond / 1000;
constexpr Nanos kIdlePeriod = kSecond / 50;
/// After this much silence, the samples that still have no reply are lost.
constexpr Nanos kPatience = kSecond * 3 / 10;
constexpr std::size_t kBlockSamples = 500;
/// Not timed, at the start of each turn: the reflex plans further ahead until it has learnt the new rate.
constexpr std::size_t kSettlingSamples = 100;
constexpr std::array<double, kJoints> kStart{0, -0.3, 0, -2.2, 0, 1.9, 0.8};
/// The fingers stop here, on something between them.
constexpr double kGripped = 0.4;
constexpr double kFingerRadPerS = 2;

/// The system's time, which the middleware's own stamps are in.
Nanos now() { return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count(); }

struct Reply {
  std::uint64_t sequence;
  Nanos stamp;
  Nanos writtenAt;
  Nanos takenAt;
};

struct Responder {
  const rcl_publisher_t* samples;
  const rcl_subscription_t* commands;
  /// That of its last reply. The middleware numbers them, so one that is lost leaves a gap.
  std::uint64_t sequence = 0;
  std::vector<Reply> replies;
};

struct Trip {
  Nanos sentAt;
  Nanos writtenAt;
  Nanos takenAt;
};

struct Turn {
  std::vector<Trip> trips;
  /// Replies that can be to no sample, such as one written before it was sent.
  std::size_t unasked = 0;
};

class Driver {
 public:
  explicit Driver(const std::vector<std::string>& spaces) {
    for (const std::string& space : spaces) {
      responders_.push_back({node_.advertise(sampleType(), space + "/joint_states", kSamples),
                             node_.subscribe(commandType(), space + "/arm", {kBlockSamples, true}),
                             0,
                             {}});
    }
    gripper_ =
        node_.subscribe(ROSIDL_GET_MSG_TYPE_SUPPORT(std_msgs, msg, Float64MultiArray), spaces[0] + "/gripper", {});
    rosidl_runtime_c__String__Sequence__init(&sample_->name, kJoints + 1);
    for (std::size_t j = 0; j <= kJoints; ++j) {
      const std::string name = j < kJoints ? "joint" + std::to_string(j + 1) : "finger";
      rosidl_runtime_c__String__assign(&sample_->name.data[j], name.c_str());
    }
    for (auto* values : {&sample_->position, &sample_->velocity, &sample_->effort}) {
      rosidl_runtime_c__double__Sequence__init(values, kJoints + 1);
    }
    std::copy(kStart.begin(), kStart.end(), sample_->position.data);
    const rcutils_allocator_t allocator = rcl_get_default_allocator();
    check(rmw_serialized_message_init(&bytes_, 0, &allocator));
  }

  void idle() {
    for (Responder& responder : responders_) responder.replies.clear();
    feedPawl();
    listenUntil(now() + kPeriod * 5);
  }

  Turn turn(std::size_t index, std::size_t samples) {
    Responder& responder = responders_.at(index);
    listenUntil(now() + kIdlePeriod);
    Turn settling;
    block(responder, kSettlingSamples, settling);
    Turn timed;
    for (std::size_t sent = 0; sent < samples; sent += kBlockSamples) {
      block(responder, std::min(kBlockSamples, samples - sent), timed);
    }
    return timed;
  }

  void close() { node_.close(); }

 private:
  /// It ends once its last sample is answered, or the responder has fallen silent.
  void block(Responder& responder, std::size_t samples, Turn& turn) {
    const std::uint64_t before = responder.sequence;
    responder.replies.clear();
    std::vector<Nanos> sent;
    for (due_ = std::max(due_, now()); sent.size() < samples; due_ += kPeriod) {
      listenUntil(due_);
      sent.push_back(publish(responder));
      if (isPawl(responder) || now() < fedAt_ + kIdlePeriod) continue;
      listenUntil(due_ + kPeriod / 2);
      feedPawl();
    }

    Turn paired;
    for (Nanos heardAt = now(); now() < heardAt + kPatience;) {
      if (!isPawl(responder)) feedPawl();
      listenUntil(now() + kPeriod / 2);
      paired = pair(responder, sent, before);
      if (paired.trips.empty()) continue;
      if (paired.trips.back().sentAt == sent.back()) break;
      heardAt = std::max(heardAt, paired.trips.back().takenAt);
    }
    turn.trips.insert(turn.trips.end(), paired.trips.begin(), paired.trips.end());
    turn.unasked += paired.unasked;
  }

  /// An echo returns the sample's stamp. Pawl's command has no room for one, but a moving reflex answers each sample
  /// once and in order, so the reply's number tells. After a sample that never reached Pawl, that overstates its times.
  [[nodiscard]] Turn pair(const Responder& responder, const std::vector<Nanos>& sent, std::uint64_t before) const {
    Turn paired;
    for (const Reply& reply : responder.replies) {
      const std::size_t index = isPawl(responder) ? reply.sequence - before - 1 - paired.unasked
                                                  : std::find(sent.begin(), sent.end(), reply.stamp) - sent.begin();
      if (index < sent.size() && reply.writtenAt > sent[index]) {
        paired.trips.push_back({sent[index], reply.writtenAt, reply.takenAt});
      } else {
        ++paired.unasked;
      }
    }
    return paired;
  }

  [[nodiscard]] bool isPawl(const Responder& responder) const { return &responder == responders_.data(); }

  void feedPawl() {
    if (now() >= fedAt_ + kIdlePeriod) publish(responders_[0]);
  }

  Nanos publish(const Responder& responder) {
    const Nanos at = now();
    if (isPawl(responder)) {
      const double stride = kFingerRadPerS * static_cast<double>(at - fedAt_) / kSecond;
      double& finger = sample_->position.data[kJoints];
      finger += std::clamp(fingerGoal_ - finger, -stride, stride);
      fedAt_ = at;
    }
    sample_->header.stamp = {static_cast<std::int32_t>(at / kSecond), static_cast<std::uint32_t>(at % kSecond)};
    check(rcl_publish(responder.samples, sample_, nullptr));
    return at;
  }

  void listenUntil(Nanos time) {
    do {
      node_.wait(std::max(time - now(), Nanos{0}));
      for (Responder& responder : responders_) {
        if (node_.ready(responder.commands)) take(responder);
      }
      if (node_.ready(gripper_) && rcl_take(gripper_, goal_, nullptr, nullptr) == RCL_RET_OK && goal_->data.size > 0) {
        fingerGoal_ = std::min(goal_->data.data[0], kGripped);
      }
    } while (now() < time);
  }

  /// The arm is always at the first point of Pawl's last trajectory.
  void take(Responder& responder) {
    rmw_message_info_t info = rmw_get_zero_initialized_message_info();
    while (rcl_take_serialized_message(responder.commands, &bytes_, &info, nullptr) == RCL_RET_OK) {
      const Nanos takenAt = now();
      responder.sequence = info.publication_sequence_number;
      check(rmw_deserialize(&bytes_, commandType(), command_));
      if (command_->points.size == 0 || command_->points.data[0].positions.size != kJoints) continue;
      const auto [seconds, nanos] = command_->header.stamp;
      responder.replies.push_back({responder.sequence, seconds * kSecond + nanos, info.source_timestamp, takenAt});
      if (isPawl(responder)) {
        std::copy_n(command_->points.data[0].positions.data, kJoints, sample_->position.data);
      }
    }
  }

  Node node_{"driver"};
  std::vector<Responder> responders_;
  const rcl_subscription_t* gripper_;
  sensor_msgs__msg__JointState* sample_ = sensor_msgs__msg__JointState__create();
  trajectory_msgs__msg__JointTrajectory* command_ = trajectory_msgs__msg__JointTrajectory__create();
  std_msgs__msg__Float64MultiArray* goal_ = std_msgs__msg__Float64MultiArray__create();
  rmw_serialized_message_t bytes_ = rmw_get_zero_initialized_serialized_message();
  double fingerGoal_ = 0;
  Nanos fedAt_ = 0;
  Nanos due_ = 0;
};

/// Each trip is when its sample was sent, and how much later the reply was written and taken, in microseconds.
void print(const Turn& turn) {
  std::printf(R"({"unasked":%zu,"trips":[)", turn.unasked);
  for (const Trip& trip : turn.trips) {
    const auto after = [&trip](Nanos at) { return static_cast<double>(at - trip.sentAt) / 1e3; };
    std::printf("%s[%.0f,%.1f,%.1f]", &trip == turn.trips.data() ? "" : ",", static_cast<double>(trip.sentAt) / 1e3,
                after(trip.writtenAt), after(trip.takenAt));
  }
  std::puts("]}");
  std::fflush(stdout);
}

}  // namespace
}  // namespace bench

int main(int count, char** words) {
  // It ends with its input, after Pawl has braked.
  std::signal(SIGINT, SIG_IGN);
  bench::Driver driver({words + 1, words + count});
  for (std::size_t index = 0, samples = 0;;) {
    for (pollfd input{0, POLLIN, 0}; poll(&input, 1, 0) == 0;) driver.idle();
    if (!(std::cin >> index >> samples)) break;
    bench::print(driver.turn(index, samples));
  }
  driver.close();
}
