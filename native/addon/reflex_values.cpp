#include "reflex_values.hpp"

#include <cstdio>
#include <string>

namespace pawl::values {
namespace {

constexpr std::size_t kChunkHeader = 7 + kMaxJoints;
constexpr std::size_t kChunkRow = 2 + kMaxJoints;
constexpr std::size_t kEpochs = std::numeric_limits<std::uint32_t>::max();

Napi::Value at(const Napi::Value& object, const char* key) { return object.As<Napi::Object>().Get(key); }
double number(const Napi::Value& object, const char* key) { return readNumber(at(object, key)); }
bool flag(const Napi::Value& object, const char* key) { return at(object, key).As<Napi::Boolean>(); }

Napi::Array readList(const Napi::Value& value, std::size_t least, std::size_t most) {
  const auto list = value.As<Napi::Array>();
  if (list.Length() >= least && list.Length() <= most) return list;
  throw Napi::RangeError::New(value.Env(), "Expected " + std::to_string(least) + " to " + std::to_string(most) +
                                               " values, not " + std::to_string(list.Length()) + ".");
}

Vec3 readVec3(const Napi::Value& value) {
  const Joints parts = readJoints(value, 3);
  return {parts[0], parts[1], parts[2]};
}

Pose readPose(const Napi::Value& value) {
  const Napi::Value q = at(value, "rotation");
  return {readVec3(at(value, "position")), {number(q, "w"), {number(q, "x"), number(q, "y"), number(q, "z")}}};
}

Box readBox(const Napi::Value& value) { return {readVec3(at(value, "minMetres")), readVec3(at(value, "maxMetres"))}; }

Limits readLimits(const Napi::Value& value) {
  Limits limits;
  limits.speedScale = number(value, "speedScale");
  limits.jointVelocityRadPerS = number(value, "jointVelocityRadPerS");
  limits.jointAccelerationRadPerS2 = number(value, "jointAccelerationRadPerS2");
  limits.jointJerkRadPerS3 = number(value, "jointJerkRadPerS3");
  limits.toolSpeedMetresPerS = number(value, "toolSpeedMetresPerS");
  limits.forceNewtons = number(value, "forceNewtons");
  limits.targetStepRadians = number(value, "targetStepRadians");
  limits.targetStepMetres = number(value, "targetStepMetres");
  limits.chunkAgeSeconds = number(value, "chunkAgeSeconds");
  limits.sampleAgeSeconds = number(value, "sampleAgeSeconds");
  limits.sampleJumpRadians = number(value, "sampleJumpRadians");
  limits.leaseSeconds = number(value, "leaseSeconds");
  limits.clampingSeconds = number(value, "clampingSeconds");
  return limits;
}

Workspace readWorkspace(const Napi::Value& value) {
  const Napi::Array boxes = readList(at(value, "keepOut"), 0, kMaxKeepOuts);
  Workspace workspace{readBox(value), number(value, "tableHeightMetres"), {}, boxes.Length()};
  for (std::uint32_t index = 0; index < workspace.keepOutCount; ++index)
    workspace.keepOuts[index] = readBox(boxes[index]);
  return workspace;
}

template <typename Enum>
Enum readEnum(const Napi::Value& value, Enum last) {
  return static_cast<Enum>(readIndex(value, static_cast<std::size_t>(last) + 1));
}

template <typename Value>
double asNumber(Value value) {
  return static_cast<double>(static_cast<std::size_t>(value));
}

Napi::Array write(Napi::Env env, const Vec3& v) { return values::write(env, Joints{v.x, v.y, v.z}, 3); }

}  // namespace

double readNumber(const Napi::Value& value) { return value.As<Napi::Number>().DoubleValue(); }

std::size_t readIndex(const Napi::Value& value, std::size_t end) {
  const double index = readNumber(value);
  if (index >= 0 && index < static_cast<double>(end) && index == std::floor(index))
    return static_cast<std::size_t>(index);
  throw Napi::RangeError::New(value.Env(), "Expected a whole number below " + std::to_string(end) + ".");
}

double* readDoubles(const Napi::Value& value, std::size_t length) {
  napi_typedarray_type type{};
  std::size_t count = 0;
  void* data = nullptr;
  const napi_status status = napi_get_typedarray_info(value.Env(), value, &type, &count, &data, nullptr, nullptr);
  if (status == napi_ok && type == napi_float64_array && count == length) return static_cast<double*>(data);
  throw Napi::TypeError::New(value.Env(), "Expected a Float64Array of " + std::to_string(length) + " values.");
}

Joints readJoints(const Napi::Value& value, std::size_t count) {
  const Napi::Array list = readList(value, count, count);
  Joints joints{};
  for (std::uint32_t j = 0; j < count; ++j) joints[j] = readNumber(list[j]);
  return joints;
}

ChainSpec readChain(const Napi::Value& value) {
  const Napi::Array joints = readList(at(value, "joints"), 1, kMaxJoints);
  ChainSpec chain{{}, joints.Length(), readPose(at(value, "tip"))};
  for (std::uint32_t j = 0; j < chain.count; ++j) {
    const Napi::Value joint = joints[j];
    chain.joints[j] = {flag(joint, "prismatic"),    readPose(at(joint, "origin")),
                       readVec3(at(joint, "axis")), number(joint, "lower"),
                       number(joint, "upper"),      number(joint, "maxVelocity"),
                       number(joint, "massKg"),     readVec3(at(joint, "centreOfMass"))};
  }
  return chain;
}

Settings readSettings(const Napi::Value& value) {
  Settings settings;
  settings.chain = readChain(at(value, "chain"));
  const Napi::Array spheres = readList(at(value, "spheres"), kParts, kParts);
  for (std::uint32_t part = 0; part < kParts; ++part) {
    const Napi::Value sphere = spheres[part];
    settings.spheres[part] = {readIndex(at(sphere, "joint"), settings.chain.count), readVec3(at(sphere, "centre")),
                              number(sphere, "radius")};
  }
  settings.freeHandNewtons = number(value, "freeHandNewtons");
  settings.limits = readLimits(at(value, "limits"));
  settings.workspace = readWorkspace(at(value, "workspace"));
  const Napi::Value gripper = at(value, "gripper");
  settings.gripper = {number(gripper, "maxOpeningMetres"),
                      number(gripper, "emptyBelowMetres"),
                      number(gripper, "startDelaySeconds"),
                      number(gripper, "stillSeconds"),
                      number(gripper, "travelSeconds"),
                      number(gripper, "holdingEffort"),
                      flag(gripper, "detects")};
  const Napi::Value triggers = at(value, "triggers");
  settings.triggers = {number(triggers, "contactNewtons"), number(triggers, "torqueSpikeNewtonMetres"),
                       number(triggers, "payloadNewtons"), number(triggers, "noProgressSeconds"),
                       number(triggers, "noProgressMetres")};
  const Napi::Value output = at(value, "output");
  settings.output = {
      flag(output, "cartesian"), number(output, "maxLead"), number(output, "followingTolerance"),
      flag(output, "opening"),   flag(output, "effort"),    readEnum(at(output, "wrench"), WrenchFrame::Tool)};
  settings.output.ignoresStalls = flag(output, "ignoresStalls");
  settings.output.gripSteadySeconds = number(output, "gripSteadySeconds");
  return settings;
}

void readChunk(const Napi::Value& value, Chunk& chunk) {
  const double* packed = readDoubles(value, kChunkHeader + kMaxChunkRows * kChunkRow);
  if (!(packed[0] >= 0 && packed[0] < kEpochs && packed[6] >= 1 && packed[6] <= kMaxChunkRows)) {
    throw Napi::RangeError::New(value.Env(), "A chunk's epoch or number of rows is out of range.");
  }
  chunk.epoch = static_cast<std::uint32_t>(packed[0]);
  chunk.observedAt = packed[1];
  chunk.startAt = packed[2];
  chunk.stepSeconds = packed[3];
  chunk.cartesian = packed[4] != 0;
  chunk.relative = packed[5] != 0;
  chunk.count = static_cast<std::size_t>(packed[6]);
  std::copy_n(packed + 7, kMaxJoints, chunk.origin.begin());
  for (std::size_t index = 0; index < chunk.count; ++index) {
    const double* source = packed + kChunkHeader + index * kChunkRow;
    Row& row = chunk.rows[index];
    row.setsOpening = source[0] != 0;
    row.openingMetres = source[1];
    std::copy_n(source + 2, kMaxJoints, row.values.begin());
  }
}

Plan readPlan(const Napi::Value& value) {
  const Napi::Array pairs = readList(value, 0, 2 * kMaxSubgoals);
  Plan plan{{}, pairs.Length() / 2};
  for (std::uint32_t index = 0; index < plan.count; ++index) {
    plan.effects[index] = {readEnum(pairs[2 * index], static_cast<EffectKind>(kEffectKinds - 1)),
                           static_cast<std::uint16_t>(readIndex(pairs[2 * index + 1], kMaxSubgoals))};
  }
  return plan;
}

Look readLook(const Napi::Value& subgoal, const Napi::Value& epoch, const Napi::Value& claims) {
  const Napi::Array triples = readList(claims, 0, 3 * kMaxClaims);
  Look look{
      readIndex(subgoal, kEpochs), static_cast<std::uint32_t>(readIndex(epoch, kEpochs)), {}, triples.Length() / 3};
  for (std::uint32_t index = 0; index < look.count; ++index) {
    look.claims[index] = {readEnum(triples[3 * index], static_cast<Witness>(kWitnesses - 1)),
                          readEnum(triples[3 * index + 1], Stance::Refutes), readNumber(triples[3 * index + 2])};
  }
  return look;
}

Napi::Array write(Napi::Env env, const Joints& joints, std::size_t count) {
  Napi::Array list = Napi::Array::New(env, count);
  for (std::uint32_t j = 0; j < count; ++j) list.Set(j, joints[j]);
  return list;
}

Napi::Object write(Napi::Env env, const Pose& pose) {
  Napi::Object rotation = Napi::Object::New(env);
  rotation.Set("w", pose.rotation.w);
  rotation.Set("x", pose.rotation.v.x);
  rotation.Set("y", pose.rotation.v.y);
  rotation.Set("z", pose.rotation.v.z);
  Napi::Object object = Napi::Object::New(env);
  object.Set("position", write(env, pose.position));
  object.Set("rotation", rotation);
  return object;
}

Napi::Object write(Napi::Env env, const Body& body, std::size_t joints) {
  Napi::Object object = Napi::Object::New(env);
  object.Set("observedAt", body.observedAt);
  object.Set("joints", write(env, body.joints, joints));
  object.Set("tool", write(env, body.tool));
  object.Set("openingMetres",
             std::isnan(body.openingMetres) ? env.Undefined() : Napi::Number::New(env, body.openingMetres));
  object.Set("closed", body.closed);
  object.Set("grip", asNumber(body.grip));
  object.Set("forceNewtons", isFinite(body.force) ? write(env, body.force) : env.Undefined());
  object.Set("atRest", body.atRest);
  return object;
}

Napi::Object write(Napi::Env env, const Event& event) {
  constexpr std::array kTypes{"trigger", "fault", "cleared", "answer"};
  Napi::Object object = Napi::Object::New(env);
  object.Set("type", kTypes[static_cast<std::size_t>(event.kind)]);
  object.Set("at", event.at);
  object.Set("ticket", event.ticket);
  if (event.kind == Event::Kind::Trigger) object.Set("trigger", asNumber(event.trigger));
  if (event.kind == Event::Kind::Fault) {
    std::array<char, 256> figures{};
    const int length =
        std::snprintf(figures.data(), figures.size(), event.fault.figures, event.fault.value, event.fault.limit);
    object.Set("code", asNumber(event.fault.code));
    object.Set("figures", length < 0 ? "" : figures.data());
    object.Set("subject", asNumber(event.fault.subject));
    object.Set("latched", event.latched);
  }
  if (event.kind == Event::Kind::Answer) {
    object.Set("subgoal", asNumber(event.ruling.subgoal));
    object.Set("verdict", asNumber(event.ruling.verdict));
    object.Set("basis", asNumber(event.ruling.basis));
    object.Set("change", asNumber(event.ruling.change));
    object.Set("pointer", asNumber(event.ruling.pointer));
    object.Set("epoch", event.ruling.epoch);
  }
  return object;
}

}  // namespace pawl::values
