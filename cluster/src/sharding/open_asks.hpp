#pragma once

#include "doors.hpp"
#include "parcel.hpp"

#include "weir/remote/detail/letters.hpp"

#include <map>

namespace weir::detail {

/// The asks that a route has sent and that have had no answer, numbered in order.
class open_asks {
public:
  [[nodiscard]] std::uint64_t next_number() const noexcept { return next_; }

  void add(parcel::question asked) {
    all_.emplace_hint(all_.end(), next_++, entry{std::move(asked)});
  }

  void answer(const v1::Answer& given) {
    if (auto asked = take(given.ask()); asked && given.has_failure()) {
      asked->reply.release()->fail(from_wire(given.failure()));
    } else if (asked) {
      publish_reply(std::move(asked->reply), *asked->codec, given.payload());
    }
  }

  std::optional<parcel::question> take(std::uint64_t number) {
    const auto found = all_.extract(number);
    return found ? std::optional{std::move(found.mapped().asked)} : std::nullopt;
  }

  /// Those from `first` on, which a shard has refused.
  std::vector<parcel::question> take_since(std::uint64_t first) {
    std::vector<parcel::question> taken;
    for (auto each = all_.lower_bound(first); each != all_.end(); each = all_.erase(each)) {
      taken.push_back(std::move(each->second.asked));
    }
    return taken;
  }

  /// Notes that `owner` may have those from `first` on.
  void leave_with(const any_ref& owner, std::uint64_t first) {
    for (auto each = all_.lower_bound(first); each != all_.end(); ++each) {
      each->second.owner = owner;
    }
  }

  /// Fails those that were left with `owner`, or all if that is empty.
  void fail(const any_ref& owner, const error& why) {
    for (auto each = all_.begin(); each != all_.end();) {
      if (const auto place = each++; !owner || place->second.owner == owner) {
        all_.extract(place).mapped().asked.reply.release()->fail(why);
      }
    }
  }

private:
  struct entry {
    parcel::question asked;
    any_ref owner{};
  };

  std::map<std::uint64_t, entry> all_;
  std::uint64_t next_ = 1;
};

} // namespace weir::detail
