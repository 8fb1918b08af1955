#pragma once

#include <cstdint>
#include <optional>

namespace weir::detail {

/// One member's hold on one shard, apart from any actor or registry. A shard is released only after
/// it has closed, and opened only once the registry shows the claim, so no two are open at once.
class claim {
public:
  /// How things stand.
  struct facts {
    bool wanted;           ///< The shard belongs here.
    std::uint64_t lease;   ///< The one that serves now, or 0.
    std::uint64_t granted; ///< The revision of this claim's record under that lease, or 0.
  };

  enum class action : std::uint8_t {
    file,    ///< Ask the registry for the shard, with a new `number`.
    open,    ///< Serve it, with `token`.
    close,   ///< Finish what has come, stop the entities, and report `closed`.
    abandon, ///< Stop the entities ahead of their backlogs, and report `closed`.
    release, ///< Take the claim out of the registry.
  };

  /// Call it until it gives nothing.
  std::optional<action> next(const facts& now) noexcept {
    const bool held = now.lease == lease_ && now.granted == token_;
    switch (phase_) {
    case phase::idle:
      if (now.wanted && now.lease != 0) {
        ++number_;
        return enter(phase::filed, action::file);
      }
      break;
    case phase::filed:
      if (!now.wanted) {
        return enter(phase::idle, action::release);
      }
      if (now.granted != 0) {
        lease_ = now.lease;
        token_ = now.granted;
        return enter(phase::open, action::open);
      }
      break;
    case phase::open:
      if (held && !now.wanted) {
        return enter(phase::closing, action::close);
      }
      [[fallthrough]];
    case phase::closing:
      if (!held) {
        return enter(phase::abandoning, action::abandon);
      }
      break;
    case phase::abandoning:
      break;
    case phase::closed:
      return enter(phase::idle, action::release);
    }
    return std::nullopt;
  }

  void closed() noexcept { phase_ = phase::closed; }

  [[nodiscard]] bool idle() const noexcept { return phase_ == phase::idle; }
  [[nodiscard]] std::uint64_t number() const noexcept { return number_; }
  [[nodiscard]] std::uint64_t token() const noexcept { return token_; }

private:
  enum class phase : std::uint8_t { idle, filed, open, closing, abandoning, closed };

  action enter(phase next, action step) noexcept {
    phase_ = next;
    return step;
  }

  phase phase_ = phase::idle;
  std::uint64_t number_ = 0;
  std::uint64_t lease_ = 0;
  std::uint64_t token_ = 0;
};

} // namespace weir::detail
