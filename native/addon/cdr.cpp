#include "cdr.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "../cdr/messages.hpp"

namespace pawl {
namespace {

template <typename Array>
Array typedArray(const Napi::Value& value, napi_typedarray_type type, std::size_t leastLength) {
  if (!value.IsTypedArray() || value.As<Napi::TypedArray>().TypedArrayType() != type) {
    throw Napi::TypeError::New(value.Env(), "A CDR argument is not the right kind of typed array.");
  }
  const auto array = value.As<Array>();
  if (array.ElementLength() < leastLength) throw Napi::RangeError::New(value.Env(), "A CDR argument is too short.");
  return array;
}

double* doubles(const Napi::Value& value, std::size_t leastLength) {
  return typedArray<Napi::Float64Array>(value, napi_float64_array, leastLength).Data();
}

cdr::Reader reader(const Napi::Value& value) {
  auto bytes = typedArray<Napi::Uint8Array>(value, napi_uint8_array, 0);
  return {bytes.Data(), bytes.ElementLength()};
}

cdr::Writer writer(const Napi::Value& value) {
  auto bytes = typedArray<Napi::Uint8Array>(value, napi_uint8_array, 0);
  return {bytes.Data(), bytes.ElementLength()};
}

Napi::Value lengthOf(Napi::Env env, const cdr::Writer& out) {
  if (out.size() == 0) throw Napi::RangeError::New(env, "A command does not fit its buffer.");
  return Napi::Number::New(env, static_cast<double>(out.size()));
}

/// Holds the names that messages carry, so that no call converts a string.
class Cdr : public Napi::ObjectWrap<Cdr> {
 public:
  explicit Cdr(const Napi::CallbackInfo& info) : ObjectWrap(info), frame_(info[1].As<Napi::String>()) {
    const auto names = info[0].As<Napi::Array>();
    if (names.Length() > cdr::kMaxNames) throw Napi::RangeError::New(info.Env(), "There are too many joint names.");
    for (std::uint32_t i = 0; i < names.Length(); ++i) names_.push_back(names.Get(i).As<Napi::String>());
  }

  Napi::Value readJointState(const Napi::CallbackInfo& info) {
    double* into = doubles(info[1], 1 + 2 * names_.size());
    const auto state = cdr::readJointState(reader(info[0]), names_);
    if (!state) return info.Env().Undefined();
    into[0] = state->stamp;
    std::copy_n(state->positions.begin(), names_.size(), into + 1);
    std::copy_n(state->efforts.begin(), names_.size(), into + 1 + names_.size());
    return Napi::Number::New(info.Env(), state->present);
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): N-API binds it as an instance method.
  Napi::Value readWrench(const Napi::CallbackInfo& info) {
    double* into = doubles(info[1], 3);
    const auto wrench = cdr::readWrench(reader(info[0]));
    if (!wrench) return info.Env().Undefined();
    std::copy(wrench->force.begin(), wrench->force.end(), into);
    return Napi::Number::New(info.Env(), wrench->stamp);
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): N-API binds it as an instance method.
  Napi::Value readClock(const Napi::CallbackInfo& info) {
    const auto time = cdr::readClock(reader(info[0]));
    return time ? Napi::Number::New(info.Env(), *time) : info.Env().Undefined();
  }

  Napi::Value writeTrajectory(const Napi::CallbackInfo& info) {
    const std::size_t count = info[2].As<Napi::Number>().Uint32Value();
    const cdr::Stamp stamp{info[3].As<Napi::Number>(), info[4].As<Napi::Number>()};
    cdr::Writer out = writer(info[0]);
    cdr::writeTrajectory(out, stamp, names_, doubles(info[1], count * (1 + 3 * names_.size())), count);
    return lengthOf(info.Env(), out);
  }

  Napi::Value writePose(const Napi::CallbackInfo& info) {
    std::array<double, 7> pose{};
    std::copy_n(doubles(info[1], pose.size()), pose.size(), pose.begin());
    const double stamp = info[2].As<Napi::Number>();
    cdr::Writer out = writer(info[0]);
    cdr::writePose(out, stamp, frame_, pose);
    return lengthOf(info.Env(), out);
  }

  Napi::Value writeTwist(const Napi::CallbackInfo& info) {
    std::array<double, 6> twist{};
    std::copy_n(doubles(info[1], twist.size()), twist.size(), twist.begin());
    const double stamp = info[2].As<Napi::Number>();
    cdr::Writer out = writer(info[0]);
    cdr::writeTwist(out, stamp, frame_, twist);
    return lengthOf(info.Env(), out);
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): N-API binds it as an instance method.
  Napi::Value writeValues(const Napi::CallbackInfo& info) {
    const auto values = typedArray<Napi::Float64Array>(info[1], napi_float64_array, 0);
    cdr::Writer out = writer(info[0]);
    cdr::writeValues(out, values.Data(), values.ElementLength());
    return lengthOf(info.Env(), out);
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): N-API binds it as an instance method.
  Napi::Value writeValue(const Napi::CallbackInfo& info) {
    const double value = info[1].As<Napi::Number>();
    cdr::Writer out = writer(info[0]);
    cdr::writeValue(out, value);
    return lengthOf(info.Env(), out);
  }

 private:
  std::vector<std::string> names_;
  std::string frame_;
};

}  // namespace

void addCdr(Napi::Env env, Napi::Object exports) {
  exports["Cdr"] = Cdr::DefineClass(env, "Cdr",
                                    {
                                        Cdr::InstanceMethod<&Cdr::readJointState>("readJointState"),
                                        Cdr::InstanceMethod<&Cdr::readWrench>("readWrench"),
                                        Cdr::InstanceMethod<&Cdr::readClock>("readClock"),
                                        Cdr::InstanceMethod<&Cdr::writeTrajectory>("writeTrajectory"),
                                        Cdr::InstanceMethod<&Cdr::writePose>("writePose"),
                                        Cdr::InstanceMethod<&Cdr::writeTwist>("writeTwist"),
                                        Cdr::InstanceMethod<&Cdr::writeValues>("writeValues"),
                                        Cdr::InstanceMethod<&Cdr::writeValue>("writeValue"),
                                    });
}

}  // namespace pawl
