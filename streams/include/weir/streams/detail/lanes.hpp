#pragma once

#include <functional>
#include <unordered_map>
#include <utility>

// Which of a `call_set`'s calls may run together.
namespace weir::detail {

/// Lets every call start at once.
struct no_lanes {
  template <class Call>
  struct of {
    explicit of(no_lanes /*recipe*/) noexcept {}
    bool enter(Call& /*call*/) const noexcept { return true; }
    Call* leave(Call& /*call*/) const noexcept { return nullptr; }
  };
};

/// Lets the calls of each key start one after another.
template <class Key>
struct lanes_by {
  template <class Call>
  class of {
  public:
    explicit of(lanes_by recipe) : key_{std::move(recipe.key)} {}

    /// Returns true if `call` may start now.
    bool enter(Call& call) {
      const auto [found, is_first] =
          last_.try_emplace(std::invoke(key_, std::as_const(*call.element)), &call);
      call.lane = &found->first;
      call.successor = nullptr;
      if (!is_first) {
        std::exchange(found->second, &call)->successor = &call;
      }
      return is_first;
    }

    /// Returns the call that may start now, if any.
    Call* leave(Call& call) {
      if (call.successor == nullptr) {
        last_.erase(last_.find(*static_cast<const key_type*>(call.lane)));
      }
      return call.successor;
    }

  private:
    using key_type = std::remove_cvref_t<std::invoke_result_t<Key&, const typename Call::input&>>;

    Key key_;
    std::unordered_map<key_type, Call*> last_;
  };

  Key key;
};

} // namespace weir::detail
