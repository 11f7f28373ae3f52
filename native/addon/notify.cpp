// The datagram of sd_notify(3). Node's own sockets cannot send one to a Unix address.
#include <napi.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <string>

namespace pawl {
namespace {

/// Gives zero, or an errno. It never waits: it is called on the reflex's thread.
int sendDatagram(const std::string& path, const std::string& text) {
  sockaddr_un address{};
  if (path.size() < 2 || (path[0] != '/' && path[0] != '@')) return EAFNOSUPPORT;
  if (path.size() >= sizeof address.sun_path) return ENAMETOOLONG;
  address.sun_family = AF_UNIX;
  path.copy(address.sun_path, path.size());
  if (path[0] == '@') address.sun_path[0] = '\0';
  const auto length = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + path.size());

  const int descriptor = socket(AF_UNIX, SOCK_DGRAM, 0);
  if (descriptor < 0) return errno;
  const auto* target = reinterpret_cast<const sockaddr*>(&address);
  const int error = sendto(descriptor, text.data(), text.size(), MSG_DONTWAIT, target, length) < 0 ? errno : 0;
  close(descriptor);
  return error;
}

Napi::Value notify(const Napi::CallbackInfo& info) {
  return Napi::Number::New(info.Env(), sendDatagram(info[0].As<Napi::String>(), info[1].As<Napi::String>()));
}

Napi::Object init(Napi::Env env, Napi::Object exports) {
  exports.Set("notify", Napi::Function::New(env, notify));
  return exports;
}

}  // namespace
}  // namespace pawl

using pawl::init;
NODE_API_MODULE(pawl_notify, init)
