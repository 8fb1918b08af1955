#pragma once

// gRPC orders what goes into it on one thread before what comes out on another, but with locks that
// ThreadSanitizer cannot see in a prebuilt library. These state that order, and no other.

#if defined(__SANITIZE_THREAD__)
#define WEIR_UNDER_TSAN(...) __VA_ARGS__
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define WEIR_UNDER_TSAN(...) __VA_ARGS__
#endif
#endif

#ifdef WEIR_UNDER_TSAN
#include <sanitizer/tsan_interface.h>

extern "C" void AnnotateIgnoreWritesBegin(const char* file, int line);
extern "C" void AnnotateIgnoreWritesEnd(const char* file, int line);
#else
#define WEIR_UNDER_TSAN(...)
#endif

namespace weir::detail {

template <class T>
T* handed_over(T* object) noexcept {
  WEIR_UNDER_TSAN(__tsan_release(object));
  return object;
}

template <class T>
T* taken_back(T* object) noexcept {
  WEIR_UNDER_TSAN(__tsan_acquire(object));
  return object;
}

/// `queue.AsyncNext`. gRPC's inline code finishes an operation there, before it says which one, so
/// its accesses go unchecked. The only code of Weir's that runs meanwhile lets go of a sent frame.
auto next_tag(auto& queue, void*& tag, bool& ok, auto deadline) {
  WEIR_UNDER_TSAN(AnnotateIgnoreWritesBegin(__FILE__, __LINE__));
  const auto status = queue.AsyncNext(&tag, &ok, deadline);
  WEIR_UNDER_TSAN(AnnotateIgnoreWritesEnd(__FILE__, __LINE__));
  return status;
}

} // namespace weir::detail
