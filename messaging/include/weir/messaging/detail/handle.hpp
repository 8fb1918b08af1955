#pragma once

#include <memory>

namespace weir::messaging::detail {

template <auto Free>
struct freed_by {
  void operator()(auto* object) const noexcept { Free(object); }
};

/// Owns an object of a C library.
template <class T, auto Free>
using handle = std::unique_ptr<T, freed_by<Free>>;

/// Stands for a `T**` parameter, and gives what is written there to `owner` at the end of the
/// statement, as C++23's `std::out_ptr` does.
template <class Handle>
class out {
public:
  explicit out(Handle& owner) noexcept : owner_{owner} {}
  out(const out&) = delete;
  out& operator=(const out&) = delete;
  ~out() { owner_.reset(made_); }

  operator typename Handle::pointer *() noexcept { return &made_; }

private:
  Handle& owner_;
  typename Handle::pointer made_ = nullptr;
};

} // namespace weir::messaging::detail
