#pragma once

#include <napi.h>

#include <memory>

#include "../reflex/reflex.hpp"

namespace pawl {

/// `Binding` in src/robot/reflex/addon.ts. Samples and commands pass through two arrays that JavaScript owns.
class ReflexBinding : public Napi::ObjectWrap<ReflexBinding> {
 public:
  static Napi::Function define(Napi::Env env);
  explicit ReflexBinding(const Napi::CallbackInfo& info);

  [[nodiscard]] Reflex& reflex() noexcept { return *reflex_; }
  /// What JavaScript last wrote into its sample.
  [[nodiscard]] Sample sample() const;
  /// Steps the reflex and shows the command to JavaScript too. The caller then has `NativeReflex.drain` called.
  const Command& stepWith(const Sample& sample, double now);
  /// The result of the last step or tick.
  [[nodiscard]] const Command& command() const noexcept { return command_; }

 private:
  void showCommand();

  Napi::Value step(const Napi::CallbackInfo& info);
  Napi::Value tick(const Napi::CallbackInfo& info);
  Napi::Value nextEvent(const Napi::CallbackInfo& info);
  Napi::Value body(const Napi::CallbackInfo& info);
  Napi::Value toolAt(const Napi::CallbackInfo& info);
  Napi::Value restFrom(const Napi::CallbackInfo& info);
  Napi::Value alteredMetres(const Napi::CallbackInfo& info);
  Napi::Value memory(const Napi::CallbackInfo& info);
  void recall(const Napi::CallbackInfo& info);
  void renewLease(const Napi::CallbackInfo& info);
  template <Request::Kind RequestKind>
  Napi::Value request(const Napi::CallbackInfo& info);

  std::unique_ptr<Reflex> reflex_;
  Command command_;
  Napi::ObjectReference sampleArray_;
  Napi::ObjectReference commandArray_;
};

}  // namespace pawl
