// Binds native/vision. JavaScript checks each argument first and words the errors; this checks what memory depends on.
#include <napi.h>

#include <cmath>
#include <string>
#include <vector>

#include "../vision/corners.hpp"
#include "../vision/quality.hpp"
#include "../vision/resize.hpp"
#include "../vision/tracker.hpp"

namespace pawl::vision {
namespace {

constexpr int kMaxSide = 8192;

void require(Napi::Env env, bool condition, const char* message) {
  if (!condition) throw Napi::RangeError::New(env, message);
}

int integer(Napi::Value value, int low, int high) {
  const double number = value.As<Napi::Number>().DoubleValue();
  require(value.Env(), number >= low && number <= high && number == std::floor(number), "a size is out of range");
  return static_cast<int>(number);
}

Encoding encodingOf(Napi::Value value) {
  const std::string name = value.As<Napi::String>();
  if (name == "rgb8") return Encoding::kRgb;
  if (name == "bgr8") return Encoding::kBgr;
  if (name == "rgba8") return Encoding::kRgba;
  if (name == "bgra8") return Encoding::kBgra;
  require(value.Env(), name == "mono8", "the encoding is unknown");
  return Encoding::kMono;
}

Image imageOf(Napi::Value value) {
  const auto fields = value.As<Napi::Object>();
  const int width = integer(fields.Get("width"), 1, kMaxSide);
  const int height = integer(fields.Get("height"), 1, kMaxSide);
  const Encoding encoding = encodingOf(fields.Get("encoding"));
  const int rowBytes = width * channelsOf(encoding);
  const auto stride = static_cast<std::size_t>(integer(fields.Get("stride"), rowBytes, 8 * kMaxSide));
  const auto data = fields.Get("data").As<Napi::Uint8Array>();
  require(value.Env(), data.ByteLength() >= stride * (height - 1) + rowBytes, "the image's data is too short");
  return {data.Data(), width, height, stride, encoding};
}

Framing framingOf(Napi::Value value) {
  const auto fields = value.As<Napi::Object>();
  Framing framing{integer(fields.Get("width"), 1, kMaxSide), integer(fields.Get("height"), 1, kMaxSide)};
  const std::string fit = fields.Get("fit").As<Napi::String>();
  const std::string filter = fields.Get("filter").As<Napi::String>();
  if (fit != "pad") framing.fit = fit == "crop" ? Fit::kCrop : Fit::kStretch;
  if (filter == "lanczos") framing.filter = Filter::kLanczos;
  framing.keptArea = fields.Get("keptArea").As<Napi::Number>().DoubleValue();
  require(value.Env(), framing.keptArea >= 0.01 && framing.keptArea <= 1, "the kept area is out of range");
  framing.mirrored = fields.Get("mirrored").ToBoolean();
  framing.upsideDown = fields.Get("upsideDown").ToBoolean();
  framing.planar = fields.Get("planar").ToBoolean();
  return framing;
}

Napi::Float32Array pairsOf(Napi::Env env, const std::vector<Point>& points) {
  auto pairs = Napi::Float32Array::New(env, 2 * points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    pairs[2 * i] = points[i].x;
    pairs[2 * i + 1] = points[i].y;
  }
  return pairs;
}

/// One for each thread that loads the addon.
class Vision : public Napi::Addon<Vision> {
 public:
  Vision(Napi::Env /*env*/, Napi::Object exports) {
    DefineAddon(exports, {InstanceMethod("corners", &Vision::corners), InstanceMethod("track", &Vision::track),
                          InstanceMethod("quality", &Vision::quality), InstanceMethod("rgb", &Vision::rgb),
                          InstanceMethod("resize", &Vision::resize)});
  }

 private:
  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): N-API binds it as an instance method.
  Napi::Value corners(const Napi::CallbackInfo& info) {
    const Image image = imageOf(info[0]);
    const std::uint8_t* mask = nullptr;
    if (!info[1].IsUndefined()) {
      const auto bytes = info[1].As<Napi::Uint8Array>();
      require(info.Env(), bytes.ByteLength() == std::size_t{1} * image.width * image.height, "the mask does not fit");
      mask = bytes.Data();
    }
    const int maxPoints = integer(info[2], 0, kMaxSide);
    return pairsOf(info.Env(), findCorners(image, mask, maxPoints, info[3].As<Napi::Number>().FloatValue()));
  }

  Napi::Value track(const Napi::CallbackInfo& info) {
    const auto list = info[0].As<Napi::Array>();
    std::vector<Image> images;
    for (std::uint32_t i = 0; i < list.Length(); ++i) {
      images.push_back(imageOf(list.Get(i)));
      require(info.Env(), images[i].width == images[0].width && images[i].height == images[0].height,
              "the images differ in size");
    }
    const auto pairs = info[1].As<Napi::Float32Array>();
    const int window = integer(info[2], kMinWindow, kMaxWindow);
    require(info.Env(), !images.empty() && window % 2 == 1 && pairs.TypedArrayType() == napi_float32_array,
            "tracking needs an image, a Float32Array and an odd window");
    std::vector<Point> points;
    for (std::size_t i = 0; i + 1 < pairs.ElementLength(); i += 2) points.push_back({pairs[i], pairs[i + 1]});

    const std::vector<Track> tracks = tracker_.track(images, points, window);
    auto ok = Napi::Uint8Array::New(info.Env(), tracks.size());
    for (std::size_t i = 0; i < tracks.size(); ++i) {
      points[i] = tracks[i].at;
      ok[i] = tracks[i].ok ? 1 : 0;
    }
    auto result = Napi::Object::New(info.Env());
    result.Set("points", pairsOf(info.Env(), points));
    result.Set("ok", ok);
    return result;
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): N-API binds it as an instance method.
  Napi::Value quality(const Napi::CallbackInfo& info) {
    const Quality quality = measureQuality(imageOf(info[0]));
    auto result = Napi::Object::New(info.Env());
    result.Set("brightness", quality.brightness);
    result.Set("texturedShare", quality.texturedShare);
    return result;
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): N-API binds it as an instance method.
  Napi::Value rgb(const Napi::CallbackInfo& info) {
    const Image image = imageOf(info[0]);
    auto out = Napi::Uint8Array::New(info.Env(), std::size_t{3} * image.width * image.height);
    packRgb(image, out.Data());
    return out;
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): N-API binds it as an instance method.
  Napi::Value resize(const Napi::CallbackInfo& info) {
    const Image image = imageOf(info[0]);
    const Framing framing = framingOf(info[1]);
    auto out = Napi::Uint8Array::New(info.Env(), std::size_t{3} * framing.width * framing.height);
    vision::resize(image, framing, out.Data());
    return out;
  }

  Tracker tracker_;
};

}  // namespace
}  // namespace pawl::vision

using pawl::vision::Vision;
NODE_API_ADDON(Vision)
