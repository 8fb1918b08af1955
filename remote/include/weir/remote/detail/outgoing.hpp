#pragma once

#include "weir/remote/detail/letters.hpp"
#include "weir/remote/detail/wire_format.hpp"

// What the refs have in common that serialise a message as it is sent.
namespace weir::detail {

/// A message's bytes, made before any lock is taken, however long that takes.
class serialised {
public:
  /// Throws if there are more than `max_bytes`.
  serialised(const proto& message, std::size_t max_bytes) : size_{message.ByteSizeLong()} {
    if (size_ > max_bytes) {
      throw too_large(message, size_, max_bytes);
    }
    if (size_ > small_.size()) {
      large_ = std::make_unique_for_overwrite<std::uint8_t[]>(size_);
    }
    message.SerializeWithCachedSizesToArray(large_ ? large_.get() : small_.data());
  }

  [[nodiscard]] std::string_view view() const noexcept {
    return {reinterpret_cast<const char*>(large_ ? large_.get() : small_.data()), size_};
  }

private:
  std::size_t size_;
  std::unique_ptr<std::uint8_t[]> large_;
  std::array<std::uint8_t, 512> small_;
};

/// What `tell`, `try_tell` and `send` each do when there is no room.
enum class when_full : std::uint8_t { hold, refuse, wait };

/// One message on its way into a queue.
struct outgoing {
  /// Serialises the message, and calls `take(bytes)`, which says whether it has taken it. One that
  /// breaks a limit is turned back here, so that `send` reports why. Returns false if the message
  /// is still the caller's.
  template <std::predicate<std::string_view> Take>
  bool offer(const signature_codec& codec, std::size_t max_bytes, const Take& take) const noexcept {
    bool taken = false;
    const auto refusal = guarded([&] {
      const serialised payload{*codec.message_in(*message), max_bytes};
      taken = take(payload.view());
    });
    if (refusal && policy != when_full::refuse) [[unlikely]] {
      turn_back(target, std::move(message), admitted, *refusal);
      return true;
    }
    if (taken) {
      message = nullptr;
    }
    return taken;
  }

  endpoint& target;
  owned<letter>& message;
  when_full policy;
  promise<void>* admitted = nullptr; ///< For `when_full::wait`.
};

} // namespace weir::detail
