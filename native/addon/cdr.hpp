#pragma once

#include <napi.h>

namespace pawl {

/// Adds the `Cdr` class; src/robot/ros/cdr.ts declares it.
void addCdr(Napi::Env env, Napi::Object exports);

}  // namespace pawl
