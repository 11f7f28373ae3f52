// Hands freed memory back to the system, which glibc does by itself only from the top of each of its arenas.
#include <napi.h>

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace pawl {
namespace {

/// Takes some milliseconds, so it runs on the thread pool.
class Trim : public Napi::AsyncWorker {
 public:
  explicit Trim(const Napi::Function& done) : AsyncWorker(done) {}

 private:
  void Execute() override {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
  }
};

// The worker deletes itself once it has called back.
void trim(const Napi::CallbackInfo& info) { (new Trim(info[0].As<Napi::Function>()))->Queue(); }

Napi::Object init(Napi::Env env, Napi::Object exports) {
  exports.Set("trim", Napi::Function::New(env, trim));
  return exports;
}

}  // namespace
}  // namespace pawl

using pawl::init;
NODE_API_MODULE(pawl_heap, init)
