#pragma once

#include <napi.h>

#include "../reflex/messages.hpp"
#include "../reflex/settings.hpp"

// Between JavaScript's values and the reflex's. A reader throws for a value of the wrong type or size.
namespace pawl::values {

double readNumber(const Napi::Value& value);
/// A whole number below `end`.
std::size_t readIndex(const Napi::Value& value, std::size_t end);
double* readDoubles(const Napi::Value& value, std::size_t length);
Joints readJoints(const Napi::Value& value, std::size_t count);
ChainSpec readChain(const Napi::Value& value);
Settings readSettings(const Napi::Value& value);
void readChunk(const Napi::Value& value, Chunk& chunk);
Plan readPlan(const Napi::Value& value);
Look readLook(const Napi::Value& subgoal, const Napi::Value& epoch, const Napi::Value& claims);

Napi::Array write(Napi::Env env, const Joints& joints, std::size_t count);
Napi::Object write(Napi::Env env, const Pose& pose);
Napi::Object write(Napi::Env env, const Body& body, std::size_t joints);
Napi::Object write(Napi::Env env, const Event& event);

}  // namespace pawl::values
