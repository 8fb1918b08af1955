// librdkafka starts its threads through C11's interface, which ThreadSanitizer does not intercept.
// It crashes on a thread that it has not seen start, so these take the way that it knows.

#include <pthread.h>
#include <threads.h>

#include <memory>

extern "C" int thrd_create(thrd_t* made, thrd_start_t body, void* argument) {
  using call = std::pair<thrd_start_t, void*>;
  const auto run = [](void* given) -> void* {
    const std::unique_ptr<call> own{static_cast<call*>(given)};
    own->first(own->second);
    return nullptr;
  };
  return ::pthread_create(made, nullptr, run, new call{body, argument}) == 0 ? thrd_success
                                                                             : thrd_error;
}

extern "C" int thrd_join(thrd_t thread, int* result) {
  if (result != nullptr) {
    *result = 0;
  }
  return ::pthread_join(thread, nullptr) == 0 ? thrd_success : thrd_error;
}
