#pragma once

#include "weir/streams/detail/ports.hpp"
#include "weir/streams/steps.hpp"

#include <string>
#include <string_view>

// Hooks run in the actor that runs their part of the stream, after the last element has passed
// them. One that throws fails the stream with that, unless it has been cancelled.
namespace weir {

/// How a run ended at one point of a stream.
struct termination {
  std::optional<error> failure; ///< Set if upstream failed.
  bool cancelled = false;       ///< Downstream left first, as it does when it fails.
};

namespace detail {

template <class Upstream, class Hook>
class hooking {
public:
  using value_type = element_of<Upstream>;

  hooking(Upstream upstream, Hook hook) : in_{std::move(upstream)}, hook_{std::move(hook)} {}
  hooking(hooking&& other) noexcept
      : in_{std::move(other.in_)}, hook_{std::move(other.hook_)},
        called_{std::exchange(other.called_, true)} {}

  ~hooking() {
    if (!called_) {
      in_.close();
      guarded([this] { hook_(termination{.cancelled = true}); });
    }
  }

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    outlet out{demand, emit};
    if (const progress state = in_.pull(demand, out, out); !in_.ended()) {
      return state;
    }
    called_ = true;
    hook_(in_.failure() ? termination{error::from(in_.failure())} : termination{});
    return in_.finish();
  }

private:
  inlet<Upstream> in_;
  Hook hook_;
  bool called_ = false;
};

void log_element(std::string_view name, std::string_view text);
void log_end(std::string_view name, const termination& end);

struct describe_element {
  template <class T>
  std::string operator()(const T& element) const {
    using std::to_string;
    if constexpr (std::convertible_to<const T&, std::string_view>) {
      return std::string{std::string_view{element}};
    } else if constexpr (requires { element.ShortDebugString(); }) {
      return element.ShortDebugString();
    } else {
      static_assert(
          requires { to_string(element); },
          "weir: log needs a function that turns these elements into text.");
      return to_string(element);
    }
  }
};

} // namespace detail

/// Calls `hook(termination)` exactly once in each run, however that ends.
template <std::invocable<const termination&> Hook>
auto on_terminate(Hook hook) {
  return stage_operation([hook = std::move(hook)]<class Upstream>(Upstream upstream, run_scope&) {
    return detail::hooking<Upstream, Hook>{std::move(upstream), hook};
  });
}

/// Calls `hook(error)` if upstream fails, and passes the failure on.
template <std::invocable<const error&> Hook>
auto on_error(Hook hook) {
  return on_terminate([hook = std::move(hook)](const termination& end) mutable {
    if (end.failure) {
      hook(*end.failure);
    }
  });
}

/// Calls `hook()` if upstream completes.
template <std::invocable Hook>
auto on_complete(Hook hook) {
  return on_terminate([hook = std::move(hook)](const termination& end) mutable {
    if (!end.failure && !end.cancelled) {
      hook();
    }
  });
}

/// Writes each element, as `describe(element)`, and the end to Weir's log. Text, numbers, Protobuf
/// messages and types with a `to_string` need no function.
template <std::copy_constructible Describe = detail::describe_element>
auto log(const std::string& name, Describe describe = {}) {
  return peek([name, describe = std::move(describe)](const auto& element) mutable {
           detail::log_element(name, std::invoke(describe, element));
         })
         | on_terminate([name](const termination& end) { detail::log_end(name, end); });
}

} // namespace weir
