#pragma once

#include "weir/remote/detail/wire_format.hpp"

#include <deque>

// The accounts of a remote stream's two directions, apart from any I/O. Figures are totals since
// the stream began, so they cannot be counted twice or overflow.
namespace weir::detail {

/// The most that a reader grants ahead, and so the most in one frame.
inline constexpr std::size_t max_window_elements = 65536;

inline amount& operator+=(amount& total, amount more) noexcept {
  return total = {total.elements + more.elements, total.bytes + more.bytes};
}

[[noreturn]] inline void throw_over_credit() {
  throw error{errc::limit_exceeded, "the peer sent more elements than were asked for"};
}

class send_account {
public:
  explicit send_account(bool keeps_frames) noexcept : keeps_frames_{keeps_frames} {}

  /// For a seekable source that takes over from a node that is gone.
  void start_at(amount position) noexcept { sent_ = position; }

  void credit(const v1::Credit& given) {
    if (given.received_elements() > sent_.elements) {
      throw error{errc::bad_input, "the peer confirmed more elements than were sent"};
    }
    limit_.elements = std::max(limit_.elements, given.elements());
    limit_.bytes = given.bytes() == 0 ? UINT64_MAX : given.bytes();
    for (; !kept_.empty() && kept_.front().end.elements <= given.received_elements();
         kept_.pop_front()) {
      kept_bytes_ -= kept_.front().bytes->size();
    }
  }

  [[nodiscard]] amount room() const noexcept {
    if (sent_.elements >= limit_.elements || sent_.bytes >= limit_.bytes
        || kept_bytes_ >= max_kept_bytes) {
      return {};
    }
    return {limit_.elements - sent_.elements, limit_.bytes - sent_.bytes};
  }

  void sent(const wire::frame& bytes, amount content) {
    sent_ += content;
    if (keeps_frames_) {
      kept_.push_back({bytes, sent_});
      kept_bytes_ += bytes->size();
    }
  }

  void resend_on(wire::call& call) const {
    for (const kept_frame& each : kept_) {
      call.send(each.bytes);
    }
  }

  void forget_frames() noexcept { kept_.clear(); }

private:
  /// Against a peer that grants and never confirms.
  static constexpr std::size_t max_kept_bytes = std::size_t{16} * 1024 * 1024;

  struct kept_frame {
    wire::frame bytes;
    amount end;
  };

  bool keeps_frames_;
  amount sent_;
  amount limit_;
  std::deque<kept_frame> kept_;
  std::size_t kept_bytes_ = 0;
};

class receive_account {
public:
  /// Enough for a gigabit over a 16 ms round trip.
  static constexpr std::uint64_t window_bytes = std::uint64_t{2} * 1024 * 1024;

  /// Throws if the batch is more than was granted. Its last element may pass the limit of bytes.
  void received(const element_batch& batch) {
    if (batch.elements.size() > granted_.elements - received_.elements
        || received_.bytes + batch.bytes - batch.elements.back().size() >= granted_.bytes) {
      throw_over_credit();
    }
    received_ += {batch.elements.size(), batch.bytes};
  }

  /// Keeps `window` elements granted beyond those `used`. Returns true when the sender should hear
  /// of it: in steps large enough to be worth a frame, and before it runs out.
  bool top_up(amount used, std::size_t window) noexcept {
    const amount wanted{std::max(granted_.elements, used.elements + window),
                        used.bytes + window_bytes};
    if (4 * (wanted.elements - granted_.elements) < window
        && 4 * (wanted.bytes - granted_.bytes) < window_bytes) {
      return false;
    }
    granted_ = wanted;
    return true;
  }

  [[nodiscard]] std::uint64_t elements() const noexcept { return received_.elements; }

  void write(v1::Credit& into) const {
    into.set_elements(granted_.elements);
    into.set_bytes(granted_.bytes);
    into.set_received_elements(received_.elements);
    into.set_received_bytes(received_.bytes);
  }

private:
  amount granted_;
  amount received_;
};

} // namespace weir::detail
