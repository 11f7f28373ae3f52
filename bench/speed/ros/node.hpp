#pragma once

#include <rcl/error_handling.h>
#include <rcl/rcl.h>
#include <sensor_msgs/msg/joint_state.h>
#include <trajectory_msgs/msg/joint_trajectory.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <string>

/// As little of rcl as the driver and the echo need. All of it lasts as long as the process.
namespace bench {

struct Quality {
  std::size_t depth = 1;
  bool reliable = true;
};

// Those of Pawl's own topics.
inline constexpr Quality kSamples{250, false};
inline constexpr Quality kCommands{1, true};
inline constexpr Quality kFrames{2, true};

inline constexpr std::size_t kJoints = 7;

inline void check(rcl_ret_t result) {
  if (result == RCL_RET_OK) return;
  std::fprintf(stderr, "rcl failed: %s\n", rcl_get_error_string().str);
  std::_Exit(1);
}

class Node {
 public:
  explicit Node(const char* name) {
    rcl_init_options_t options = rcl_get_zero_initialized_init_options();
    check(rcl_init_options_init(&options, rcl_get_default_allocator()));
    check(rcl_init(0, nullptr, &options, &context_));
    rcl_node_options_t nodeOptions = rcl_node_get_default_options();
    nodeOptions.enable_rosout = false;
    check(rcl_node_init(&node_, name, "", &context_, &nodeOptions));
    check(rcl_wait_set_init(&waiting_, 1, 0, 0, 0, 0, 0, &context_, rcl_get_default_allocator()));
  }

  rcl_publisher_t* advertise(const rosidl_message_type_support_t* type, const std::string& topic, Quality quality) {
    rcl_publisher_options_t options = rcl_publisher_get_default_options();
    apply(quality, options.qos);
    rcl_publisher_t* publisher = &publishers_.emplace_back(rcl_get_zero_initialized_publisher());
    check(rcl_publisher_init(publisher, &node_, type, topic.c_str(), &options));
    return publisher;
  }

  rcl_subscription_t* subscribe(const rosidl_message_type_support_t* type, const std::string& topic, Quality quality) {
    rcl_subscription_options_t options = rcl_subscription_get_default_options();
    apply(quality, options.qos);
    rcl_subscription_t* subscription = &subscriptions_.emplace_back(rcl_get_zero_initialized_subscription());
    check(rcl_subscription_init(subscription, &node_, type, topic.c_str(), &options));
    check(rcl_wait_set_resize(&waiting_, subscriptions_.size(), 0, 0, 0, 0, 0));
    return subscription;
  }

  void wait(std::int64_t nanos) {
    check(rcl_wait_set_clear(&waiting_));
    for (const rcl_subscription_t& each : subscriptions_)
      check(rcl_wait_set_add_subscription(&waiting_, &each, nullptr));
    const rcl_ret_t result = rcl_wait(&waiting_, nanos);
    if (result != RCL_RET_TIMEOUT) check(result);
  }

  /// As of the last `wait`.
  [[nodiscard]] bool ready(const rcl_subscription_t* subscription) const {
    for (std::size_t index = 0; index < subscriptions_.size(); ++index) {
      if (waiting_.subscriptions[index] == subscription) return true;
    }
    return false;
  }

  /// Leaves the graph, so that no shared memory stays behind.
  void close() {
    for (rcl_publisher_t& each : publishers_) check(rcl_publisher_fini(&each, &node_));
    for (rcl_subscription_t& each : subscriptions_) check(rcl_subscription_fini(&each, &node_));
    check(rcl_node_fini(&node_));
    check(rcl_shutdown(&context_));
    check(rcl_context_fini(&context_));
  }

 private:
  static void apply(Quality quality, rmw_qos_profile_t& qos) {
    qos.depth = quality.depth;
    qos.reliability = quality.reliable ? RMW_QOS_POLICY_RELIABILITY_RELIABLE : RMW_QOS_POLICY_RELIABILITY_BEST_EFFORT;
  }

  rcl_context_t context_ = rcl_get_zero_initialized_context();
  rcl_node_t node_ = rcl_get_zero_initialized_node();
  rcl_wait_set_t waiting_ = rcl_get_zero_initialized_wait_set();
  std::deque<rcl_publisher_t> publishers_;
  std::deque<rcl_subscription_t> subscriptions_;
};

inline const rosidl_message_type_support_t* sampleType() {
  return ROSIDL_GET_MSG_TYPE_SUPPORT(sensor_msgs, msg, JointState);
}

inline const rosidl_message_type_support_t* commandType() {
  return ROSIDL_GET_MSG_TYPE_SUPPORT(trajectory_msgs, msg, JointTrajectory);
}

}  // namespace bench
