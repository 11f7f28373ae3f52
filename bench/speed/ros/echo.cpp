// The floor: one thread on rcl that answers each joint sample with a trajectory of one point, under the sample's stamp.
// The arguments are its topics' namespace and any image topics, whose frames it takes and drops.
#include <rosidl_runtime_c/primitives_sequence_functions.h>
#include <rosidl_runtime_c/string_functions.h>
#include <sensor_msgs/msg/image.h>
#include <trajectory_msgs/msg/joint_trajectory_point.h>

#include <algorithm>
#include <csignal>
#include <vector>

#include "node.hpp"

namespace {

constexpr std::int64_t kWaitNanos = 100'000'000;
volatile std::sig_atomic_t interrupted = 0;

}  // namespace

int main(int count, char** words) {
  using namespace bench;
  std::signal(SIGINT, [](int) { interrupted = 1; });
  const std::string space = words[1];
  Node node("c_echo");
  const rcl_subscription_t* samples = node.subscribe(sampleType(), space + "/joint_states", kSamples);
  const rcl_publisher_t* commands = node.advertise(commandType(), space + "/arm", kCommands);
  std::vector<const rcl_subscription_t*> cameras;
  for (int index = 2; index < count; ++index) {
    cameras.push_back(node.subscribe(ROSIDL_GET_MSG_TYPE_SUPPORT(sensor_msgs, msg, Image), words[index], kFrames));
  }

  sensor_msgs__msg__JointState* sample = sensor_msgs__msg__JointState__create();
  sensor_msgs__msg__Image* frame = sensor_msgs__msg__Image__create();
  trajectory_msgs__msg__JointTrajectory* command = trajectory_msgs__msg__JointTrajectory__create();
  rosidl_runtime_c__String__Sequence__init(&command->joint_names, kJoints);
  for (std::size_t j = 0; j < kJoints; ++j) {
    rosidl_runtime_c__String__assign(&command->joint_names.data[j], ("joint" + std::to_string(j + 1)).c_str());
  }
  trajectory_msgs__msg__JointTrajectoryPoint__Sequence__init(&command->points, 1);
  rosidl_runtime_c__double__Sequence__init(&command->points.data[0].positions, kJoints);

  while (interrupted == 0) {
    node.wait(kWaitNanos);
    while (node.ready(samples) && rcl_take(samples, sample, nullptr, nullptr) == RCL_RET_OK) {
      command->header.stamp = sample->header.stamp;
      std::copy_n(sample->position.data, std::min(kJoints, sample->position.size),
                  command->points.data[0].positions.data);
      check(rcl_publish(commands, command, nullptr));
    }
    for (const rcl_subscription_t* camera : cameras) {
      if (!node.ready(camera)) continue;
      const rcl_ret_t taken = rcl_take(camera, frame, nullptr, nullptr);
      if (taken != RCL_RET_SUBSCRIPTION_TAKE_FAILED) check(taken);
    }
  }
  node.close();
}
