#pragma once

#include "weir/actors/detail/type_name.hpp"
#include "weir/messaging/detail/keeper.hpp"
#include "weir/streams/run.hpp"

// How streams are joined to channels.
namespace weir::messaging::detail {

/// The terminal that has `add(element, batch)` fill a batch for a channel's queues.
template <class T, class Upstream, class Add>
struct delivering {
  progress advance(std::size_t budget) {
    if (!to.has_room(&scope.waker()) || !in.has_room_for_dead_letters(scope.waker())) {
      return progress::waiting;
    }
    try {
      const progress state =
          upstream.pull(std::min(budget, in.capacity), [this](element_of<Upstream>&& element) {
            add(std::move(element), batch);
            return !weir::detail::slice_over();
          });
      to.deliver(batch);
      return state;
    } catch (...) {
      to.deliver(batch);
      throw;
    }
  }

  void result() const noexcept {}

  Upstream upstream;
  Add add;
  channel& in;
  fanout& to;
  run_scope& scope;
  std::vector<message<T>> batch{};
};

template <class T, class Add>
auto delivered(channel& in, fanout& to, Add add) {
  return terminal_operation([&in, &to, add]<class Upstream>(Upstream upstream, run_scope& scope) {
    return delivering<T, Upstream, Add>{std::move(upstream), add, in, to, scope};
  });
}

/// The sink that writes payloads or messages to a channel.
template <class T>
auto into(channel& out) {
  return delivered<T>(out, out.entry(), [](auto&& element, std::vector<message<T>>& batch) {
    batch.emplace_back(std::forward<decltype(element)>(element));
  });
}

template <encodable T>
task<> receive(channel& in, source<record> from) {
  const auto add = [&in](record&& raw, std::vector<message<T>>& batch) {
    T payload;
    if (in.halted()) {
      return; // Nothing may overtake the message that stopped the channel.
    }
    if (const auto bad =
            weir::detail::guarded([&] { decode(raw.payload, in.encoding, payload); })) {
      in.give_up(raw, *bad, nullptr);
    } else {
      batch.push_back(std::move(raw).with(std::move(payload)));
    }
  };
  return std::move(from) | until(in.sources_end) | delivered<T>(in, in.to_readers, add);
}

template <encodable T>
source<record> encoded(channel& of, queue_base& from, std::shared_ptr<keeper> kept_by) {
  return lent_from(static_cast<queue<T>&>(from), std::move(kept_by),
                   [&of](const T& payload) { return of.bytes_of(payload); });
}

template <class T>
constexpr payload_type describe_payload() {
  static_assert(std::copy_constructible<T>,
                "weir: a payload must be copyable, for retries and broadcasts.");
  payload_type type{std::same_as<T, std::string> ? "std::string" : weir::detail::type_name<T>,
                    []() -> std::shared_ptr<queue_base> { return std::make_shared<queue<T>>(); },
                    nullptr, nullptr};
  if constexpr (encodable<T>) {
    type.receive = &receive<T>;
    type.encoded = &encoded<T>;
  }
  return type;
}

/// Its address is the type's identity.
template <class T>
inline constexpr payload_type payload_type_of = describe_payload<T>();

} // namespace weir::messaging::detail
