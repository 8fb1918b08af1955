#include "senders.hpp"

#include "ask_each.hpp"

#include <mutex>

namespace weir::detail {
namespace {

/// A letter's `caller` is all that follows it through a stash, and is never freed.
const std::string* mark_for(const std::string* caller, const std::string& address) {
  static std::mutex mutex;
  static auto& marks = *new std::map<std::pair<const std::string*, std::string>, std::string>;
  const std::scoped_lock lock{mutex};
  return caller != nullptr ? &marks.try_emplace({caller, address}, *caller).first->second : nullptr;
}

} // namespace

void sender_list::add(const v1::ActorRef& packed) {
  const sender_door door = self_.unpack<sender_door::protocol>(packed);
  const std::string* caller = caller_in_hand();
  all_.try_emplace(packed.token(), std::make_shared<known_sender>(known_sender{
                                       door, caller, mark_for(caller, packed.address())}));
  ctx_.watch(door,
             [this, token = packed.token()](const exit_reason& /*reason*/) { all_.erase(token); });
}

std::shared_ptr<known_sender> sender_list::find(const std::string& token) const {
  const auto found = all_.find(token);
  return found != all_.end() && found->second->greeter == caller_in_hand() ? found->second
                                                                           : nullptr;
}

sender_door sender_list::origin_of(const letter& message) const {
  for (const auto& [token, each] : all_) {
    if (each->mark == static_cast<const wire_letter&>(message).caller) {
      return each->door;
    }
  }
  return {};
}

task<> sender_list::detach(duration patience) const {
  std::vector<sender_door> doors;
  doors.reserve(all_.size());
  for (const auto& [token, each] : all_) {
    doors.push_back(each->door);
  }
  return ask_each(doors, v1::Detach{}, patience);
}

} // namespace weir::detail
