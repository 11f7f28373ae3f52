#include "reflex.hpp"

#include <cstring>
#include <type_traits>

#include "../reflex/memory.hpp"
#include "cdr.hpp"
#include "reflex_values.hpp"

namespace pawl {
namespace {

using Kind = Request::Kind;

// The layouts of src/robot/reflex/buffers.ts.
constexpr std::size_t kSampleLength = 8 + 2 * kMaxJoints;
constexpr std::size_t kPointLength = 1 + 3 * kMaxJoints;
constexpr std::size_t kCommandHeader = 12;
constexpr std::size_t kCommandLength = kCommandHeader + (1 + kMaxTailPoints) * kPointLength;
static_assert(sizeof(Sample) == kSampleLength * sizeof(double) && std::is_trivially_copyable_v<Sample>);
static_assert(sizeof(TimedPoint) == kPointLength * sizeof(double) && std::is_trivially_copyable_v<TimedPoint>);

void readRequest(const Napi::CallbackInfo& info, Request& request) {
  const auto ticket = [&info](std::size_t index) { return info[index].As<Napi::Number>().Uint32Value(); };
  switch (request.kind) {
    case Kind::Follow:
      values::readChunk(info[0], request.chunk);
      break;
    case Kind::Raise:
      request.code = static_cast<FaultCode>(values::readIndex(info[0], kFaults.size()));
      request.ticket = ticket(1);
      break;
    case Kind::Carry:
    case Kind::Watch:
      request.value = values::readNumber(info[0]);
      break;
    case Kind::Plan:
      request.ticket = ticket(0);
      request.plan = values::readPlan(info[1]);
      request.plan.kept = values::readIndex(info[2], kMaxSubgoals + 1);
      break;
    case Kind::BeginAttempt:
      request.ticket = ticket(0);
      break;
    case Kind::Judge:
      request.ticket = ticket(0);
      request.look = values::readLook(info[1], info[2], info[3]);
      break;
    case Kind::Hold:
    case Kind::ClearStop:
      break;
  }
}

struct Saver final : Memory {
  explicit Saver(Napi::Env env) : saved(Napi::Object::New(env)) {}

  void exchange(const std::string& name, std::vector<double>& numbers) override {
    Napi::Array list = Napi::Array::New(saved.Env());
    for (const double number : numbers) list.Set(list.Length(), number);
    saved.Set(name, list);
  }

  Napi::Object saved;
};

/// A name that was not saved keeps its first value, so that a memory outlives the release that saved it.
struct Loader final : Memory {
  explicit Loader(Napi::Object from) : saved(from) {}

  void exchange(const std::string& name, std::vector<double>& numbers) override {
    if (!saved.Has(name)) return;
    const auto list = saved.Get(name).As<Napi::Array>();
    if (list.Length() != numbers.size()) throw Napi::RangeError::New(saved.Env(), name + " has the wrong length");
    for (std::uint32_t i = 0; i < numbers.size(); ++i) numbers[i] = values::readNumber(list.Get(i));
  }

  Napi::Object saved;
};

Napi::Value kinematics(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  const Chain chain(values::readChain(info[0]));
  Frames frames;
  chain.place(values::readJoints(info[1], chain.size()), frames);
  const Jacobian jacobian = chain.jacobian(frames);
  Napi::Array rows = Napi::Array::New(env);
  for (const Columns& columns : {jacobian.linear, jacobian.angular}) {
    for (const Vec3& axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
      rows.Set(rows.Length(), values::write(env, project(columns, axis), chain.size()));
    }
  }
  Napi::Object result = values::write(env, chain.tool(frames));
  result.Set("jacobian", rows);
  result.Set("gravity", values::write(env, chain.gravity(frames), chain.size()));
  return result;
}

Napi::Value canConfirm(const Napi::CallbackInfo& info) {
  const auto kind = static_cast<EffectKind>(values::readIndex(info[0], kEffectKinds));
  return Napi::Boolean::New(info.Env(), Gate::canConfirm(kind, info[1].As<Napi::Number>().Uint32Value()));
}

Napi::Array faultTable(Napi::Env env) {
  Napi::Array rows = Napi::Array::New(env);
  for (const FaultRow& fault : kFaults) {
    Napi::Object row = Napi::Object::New(env);
    row.Set("code", fault.code);
    row.Set("response", fault.response == Response::Stop ? "stop" : "hold");
    row.Set("cause", fault.cause);
    row.Set("nextStep", fault.nextStep);
    rows.Set(rows.Length(), row);
  }
  return rows;
}

Napi::Object init(Napi::Env env, Napi::Object exports) {
  exports.Set("Reflex", ReflexBinding::define(env));
  exports.Set("faults", faultTable(env));
  exports.Set("kinematics", Napi::Function::New<kinematics>(env));
  exports.Set("canConfirm", Napi::Function::New<canConfirm>(env));
  addCdr(env, exports);
  return exports;
}

}  // namespace

template <Kind RequestKind>
Napi::Value ReflexBinding::request(const Napi::CallbackInfo& info) {
  const bool queued = reflex_->request(RequestKind, [&info](Request& request) { readRequest(info, request); });
  return Napi::Boolean::New(info.Env(), queued);
}

Napi::Function ReflexBinding::define(Napi::Env env) {
  return DefineClass(env, "Reflex",
                     {
                         InstanceMethod<&ReflexBinding::step>("step"),
                         InstanceMethod<&ReflexBinding::tick>("tick"),
                         InstanceMethod<&ReflexBinding::nextEvent>("nextEvent"),
                         InstanceMethod<&ReflexBinding::body>("body"),
                         InstanceMethod<&ReflexBinding::toolAt>("toolAt"),
                         InstanceMethod<&ReflexBinding::restFrom>("restFrom"),
                         InstanceMethod<&ReflexBinding::alteredMetres>("alteredMetres"),
                         InstanceMethod<&ReflexBinding::memory>("memory"),
                         InstanceMethod<&ReflexBinding::recall>("recall"),
                         InstanceMethod<&ReflexBinding::renewLease>("renewLease"),
                         InstanceMethod<&ReflexBinding::request<Kind::Follow>>("follow"),
                         InstanceMethod<&ReflexBinding::request<Kind::Hold>>("hold"),
                         InstanceMethod<&ReflexBinding::request<Kind::Raise>>("raise"),
                         InstanceMethod<&ReflexBinding::request<Kind::ClearStop>>("clearStop"),
                         InstanceMethod<&ReflexBinding::request<Kind::Carry>>("carry"),
                         InstanceMethod<&ReflexBinding::request<Kind::Watch>>("watch"),
                         InstanceMethod<&ReflexBinding::request<Kind::Plan>>("plan"),
                         InstanceMethod<&ReflexBinding::request<Kind::BeginAttempt>>("beginAttempt"),
                         InstanceMethod<&ReflexBinding::request<Kind::Judge>>("judge"),
                     });
}

ReflexBinding::ReflexBinding(const Napi::CallbackInfo& info)
    : ObjectWrap(info),
      reflex_(std::make_unique<Reflex>(values::readSettings(info[0]))),
      sampleArray_(Napi::Persistent(info[1].As<Napi::Object>())),
      commandArray_(Napi::Persistent(info[2].As<Napi::Object>())) {
  values::readDoubles(info[1], kSampleLength);
  values::readDoubles(info[2], kCommandLength)[3] = kNotMeasured;
}

// The arrays are looked up on each use, because JavaScript could have given their memory away.
Sample ReflexBinding::sample() const {
  Sample sample;
  std::memcpy(static_cast<void*>(&sample), values::readDoubles(sampleArray_.Value(), kSampleLength), sizeof sample);
  return sample;
}

void ReflexBinding::showCommand() {
  double* out = values::readDoubles(commandArray_.Value(), kCommandLength);
  out[0] = command_.send ? 1 : 0;
  if (!command_.send) return;
  const auto& [p, q] = command_.tool;
  const std::array<double, kCommandHeader + 1> header{1,
                                                      command_.restarted ? 1.0 : 0.0,
                                                      command_.at,
                                                      command_.openingMetres,
                                                      static_cast<double>(command_.tailLength),
                                                      p.x,
                                                      p.y,
                                                      p.z,
                                                      q.w,
                                                      q.v.x,
                                                      q.v.y,
                                                      q.v.z,
                                                      0};
  std::copy(header.begin(), header.end(), out);
  std::memcpy(out + header.size(), &command_.motion, sizeof(Motion));
  std::memcpy(out + kCommandHeader + kPointLength, command_.tail.data(), command_.tailLength * sizeof(TimedPoint));
}

const Command& ReflexBinding::stepWith(const Sample& sample, double now) {
  reflex_->step(sample, now, command_);
  showCommand();
  return command_;
}

Napi::Value ReflexBinding::step(const Napi::CallbackInfo& info) {
  stepWith(sample(), values::readNumber(info[0]));
  return Napi::Boolean::New(info.Env(), reflex_->hasEvents());
}

Napi::Value ReflexBinding::tick(const Napi::CallbackInfo& info) {
  reflex_->tick(values::readNumber(info[0]), command_);
  showCommand();
  return Napi::Boolean::New(info.Env(), reflex_->hasEvents());
}

Napi::Value ReflexBinding::nextEvent(const Napi::CallbackInfo& info) {
  const std::optional<Event> event = reflex_->nextEvent();
  return event ? values::write(info.Env(), *event) : info.Env().Undefined();
}

Napi::Value ReflexBinding::body(const Napi::CallbackInfo& info) {
  const std::optional<Body> body = reflex_->body();
  return body ? values::write(info.Env(), *body, reflex_->chain().size()) : info.Env().Undefined();
}

Napi::Value ReflexBinding::toolAt(const Napi::CallbackInfo& info) {
  const Chain& chain = reflex_->chain();
  return values::write(info.Env(), chain.toolAt(values::readJoints(info[0], chain.size())));
}

Napi::Value ReflexBinding::restFrom(const Napi::CallbackInfo& info) {
  const std::size_t joints = reflex_->chain().size();
  const Rest rest = reflex_->restFrom(values::readJoints(info[0], joints));
  Napi::Object result = Napi::Object::New(info.Env());
  result.Set("joints", values::write(info.Env(), rest.joints, joints));
  result.Set("seconds", rest.seconds);
  return result;
}

Napi::Value ReflexBinding::alteredMetres(const Napi::CallbackInfo& info) {
  return Napi::Number::New(info.Env(), reflex_->alteredMetres());
}

Napi::Value ReflexBinding::memory(const Napi::CallbackInfo& info) {
  if (!reflex_->quiet()) return info.Env().Undefined();
  Saver saver(info.Env());
  reflex_->remember(saver);
  return saver.saved;
}

void ReflexBinding::recall(const Napi::CallbackInfo& info) {
  Loader loader(info[0].As<Napi::Object>());
  reflex_->remember(loader);
}

void ReflexBinding::renewLease(const Napi::CallbackInfo& info) { reflex_->renewLease(values::readNumber(info[0])); }

NODE_API_MODULE(pawl_reflex, init)

}  // namespace pawl
