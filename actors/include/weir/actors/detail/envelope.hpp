#pragma once

#include "weir/actors/detail/pooled.hpp"

#include <cstdint>
#include <memory>
#include <string_view>

namespace weir::detail {

struct envelope;

/// How an envelope waits in a mailbox.
enum class lane : std::uint8_t {
  message, ///< In order, and counted against the capacity.
  notice,  ///< In order with the messages, but needs no room.
  signal,  ///< Ahead of the messages, and even while a handler awaits.
};

/// There is one for each type of envelope, so its address is the type's identity.
struct envelope_type {
  lane travels;
  std::string_view name;
  void (*destroy)(envelope*) noexcept;

  /// Runs a notice or a signal inside its receiver, and disposes of it.
  void (*open)(envelope*) noexcept = nullptr;

  /// A hint between Weir's own actors, whose loss is not a dead letter.
  bool is_hint = false;

  /// It is a `wire_letter`.
  bool is_wire = false;
};

/// Points to an envelope's type. Its spare low bit says whether the envelope is a traced letter.
class type_pointer {
public:
  explicit type_pointer(const envelope_type& type) noexcept
      : bits_{reinterpret_cast<std::uintptr_t>(&type)} {}

  operator const envelope_type*() const noexcept {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<const envelope_type*>(bits_ & ~mark);
  }
  const envelope_type* operator->() const noexcept { return *this; }

  [[nodiscard]] bool traced() const noexcept { return (bits_ & mark) != 0; }
  void set_traced(bool traced) noexcept { bits_ = traced ? bits_ | mark : bits_ & ~mark; }

private:
  static constexpr std::uintptr_t mark = 1;

  std::uintptr_t bits_;
};

/// Anything that travels to an actor.
struct envelope : pooled {
  explicit envelope(const envelope_type& of) noexcept : type{of} {}

  envelope* next = nullptr;
  type_pointer type;
};

template <class Envelope>
void destroy_as(envelope* sealed) noexcept {
  delete static_cast<Envelope*>(sealed);
}

struct envelope_deleter {
  void operator()(envelope* sealed) const noexcept { sealed->type->destroy(sealed); }
};

template <class Envelope>
using owned = std::unique_ptr<Envelope, envelope_deleter>;

/// A notice or a signal that calls `Body` inside its receiver. `Body` must not throw.
template <lane Lane, class Body>
struct action final : envelope {
  explicit action(Body run) : envelope{kind}, body{std::move(run)} {}

  static void open(envelope* sealed) noexcept {
    const owned<action> self{static_cast<action*>(sealed)};
    self->body();
  }

  static constexpr envelope_type kind{Lane, "action", &destroy_as<action>, &open};
  Body body;
};

template <lane Lane, std::invocable Body>
owned<envelope> make_action(Body body) {
  return owned<envelope>{new action<Lane, Body>{std::move(body)}};
}

} // namespace weir::detail
