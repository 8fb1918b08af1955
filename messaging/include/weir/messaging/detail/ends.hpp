#pragma once

#include "weir/actors/detail/type_name.hpp"
#include "weir/messaging/detail/keeper.hpp"
#include "weir/streams/run.hpp"

// How streams are joined to channels.
namespace weir::messaging::detail {

/// Gathers one writer's messages for a channel. Those for a connector are encoded at once, so that
/// a payload is freed where it was made.
template <class T>
class outbox {
public:
  /// `to` may be null if nothing is ever added.
  explicit outbox(channel* to) noexcept : to_{to} {}

  template <class... Args>
  void emplace_back(Args&&... args) {
    if constexpr (encodable<T>) {
      if (to_->bound) {
        return pack(std::forward<Args>(args)...);
      }
    }
    messages_.emplace_back(std::forward<Args>(args)...);
  }

  [[nodiscard]] std::size_t size() const noexcept {
    return messages_.size() + (encodable<T> ? packer_.size() : 0);
  }
  [[nodiscard]] bool full() const noexcept { return encodable<T> && packer_.full(); }

  /// Gives false if there was nothing to deliver.
  bool flush() {
    if (!messages_.empty()) {
      to_->to_readers.deliver(messages_);
    } else if (!packer_.empty()) {
      to_->to_connector.deliver(packer_.take());
    } else {
      return false;
    }
    return true;
  }

private:
  template <class... Args>
  void pack(Args&&... args) {
    if constexpr (std::same_as<std::tuple<T, Args...>, std::tuple<std::string, std::string>>) {
      packer_.add(args...);
    } else {
      message<T> one(std::forward<Args>(args)...);
      if constexpr (std::same_as<T, std::string>) {
        packer_.add(one.payload, one, std::move(one.receipt));
      } else if (std::string bytes; const auto bad = weir::detail::guarded(
                                        [&] { bytes = to_->bytes_of(one.payload); })) {
        to_->give_up(one, *bad, nullptr);
      } else {
        packer_.add(bytes, one, std::move(one.receipt));
      }
    }
  }

  channel* to_;
  std::vector<message<T>> messages_;
  packer packer_;
};

/// The terminal that writes to one side of a channel, through something like an `outbox`.
template <class Upstream, class Outbox>
struct delivering {
  progress advance(std::size_t budget) {
    if (!to.has_room(&scope.waker()) || !of.has_room_for_dead_letters(scope.waker())) {
      return progress::waiting;
    }
    try {
      const progress state =
          upstream.pull(std::min(budget, of.capacity), [this](element_of<Upstream>&& element) {
            made.emplace_back(std::move(element));
            return !made.full() && !weir::detail::slice_over();
          });
      made.flush();
      return state;
    } catch (...) {
      made.flush();
      throw;
    }
  }

  void result() const noexcept {}

  Upstream upstream;
  Outbox made;
  channel& of;
  fanout& to;
  run_scope& scope;
};

template <class Outbox>
auto delivered(channel& of, fanout& to) {
  return terminal_operation([&of, &to]<class Upstream>(Upstream upstream, run_scope& scope) {
    return delivering<Upstream, Outbox>{std::move(upstream), Outbox{&of}, of, to, scope};
  });
}

/// The sink that writes payloads or messages to a channel.
template <class T>
auto into(channel& out) {
  return delivered<outbox<T>>(out, out.entry());
}

template <class T>
constexpr payload_type describe_payload() {
  static_assert(std::copy_constructible<T>,
                "weir: a payload must be copyable, for retries and broadcasts.");
  return {std::same_as<T, std::string> ? "std::string" : weir::detail::type_name<T>,
          []() -> std::shared_ptr<queue_base> { return std::make_shared<queue<T>>(); },
          encodable<T>};
}

/// Its address is the type's identity.
template <class T>
inline constexpr payload_type payload_type_of = describe_payload<T>();

} // namespace weir::messaging::detail
