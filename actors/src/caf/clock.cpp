#include "clock.hpp"

#include <caf/abstract_actor.hpp>
#include <caf/group.hpp>
#include <caf/sec.hpp>
#include <caf/system_messages.hpp>

namespace weir::detail {
namespace {

template <class Message>
std::function<void()> send_to_self(caf::abstract_actor* self, caf::message_id id, Message message) {
  return [actor = caf::strong_actor_ptr{self->ctrl()}, id, message] {
    actor->get()->eq_impl(id, actor, nullptr, message);
  };
}

} // namespace

void native_clock::set_ordinary_timeout(time_point when, caf::abstract_actor* self,
                                        caf::atom_value type, std::uint64_t id) {
  add(when, {self->id(), kind::ordinary, static_cast<std::uint64_t>(type)},
      send_to_self(self, caf::make_message_id(), caf::timeout_msg{type, id}));
}

void native_clock::set_multi_timeout(time_point when, caf::abstract_actor* self,
                                     caf::atom_value type, std::uint64_t id) {
  add(when, {self->id(), kind::unkeyed, 0},
      send_to_self(self, caf::make_message_id(), caf::timeout_msg{type, id}));
}

void native_clock::set_request_timeout(time_point when, caf::abstract_actor* self,
                                       caf::message_id id) {
  add(when, {self->id(), kind::request, id.integer_value()},
      send_to_self(self, id, caf::make_error(caf::sec::request_timeout)));
}

void native_clock::cancel_ordinary_timeout(caf::abstract_actor* self, caf::atom_value type) {
  const key name{self->id(), kind::ordinary, static_cast<std::uint64_t>(type)};
  remove(name, name);
}

void native_clock::cancel_request_timeout(caf::abstract_actor* self, caf::message_id id) {
  const key name{self->id(), kind::request, id.integer_value()};
  remove(name, name);
}

void native_clock::cancel_timeouts(caf::abstract_actor* self) {
  remove({self->id(), kind::ordinary, 0}, {self->id(), kind::unkeyed, UINT64_MAX});
}

void native_clock::schedule_message(time_point when, caf::strong_actor_ptr receiver,
                                    caf::mailbox_element_ptr content) {
  add(when, {caf::invalid_actor_id, kind::unkeyed, 0},
      [receiver = std::move(receiver),
       content = std::make_shared<caf::mailbox_element_ptr>(std::move(content))] {
        receiver->enqueue(std::move(*content), nullptr);
      });
}

void native_clock::schedule_message(time_point when, caf::group target,
                                    caf::strong_actor_ptr sender, caf::message content) {
  add(when, {caf::invalid_actor_id, kind::unkeyed, 0},
      [target = std::move(target), sender = std::move(sender), content = std::move(content)] {
        target->eq_impl(caf::make_message_id(), sender, nullptr, content);
      });
}

void native_clock::cancel_all() {
  remove({}, {UINT64_MAX, kind::unkeyed, UINT64_MAX});
  engine_.disarm(*this);
}

void native_clock::add(time_point when, key name, std::function<void()> fire) {
  const std::scoped_lock lock{mutex_};
  if (std::get<kind>(name) == kind::unkeyed) {
    std::get<2>(name) = ++unkeyed_;
  }
  entry& added = entries_[name];
  added.name = name;
  added.fire.swap(fire); // The one it replaces goes with the parameter, after the lock.
  by_time_.put(added, when);
  if (by_time_.first() == &added) {
    engine_.arm(*this, when);
  }
}

void native_clock::remove(const key& first, const key& last) {
  std::map<key, entry> removed;
  const std::scoped_lock lock{mutex_};
  for (auto each = entries_.lower_bound(first); each != entries_.end() && each->first <= last;) {
    by_time_.remove(each->second);
    removed.insert(entries_.extract(each++));
  }
}

time_point native_clock::ring() noexcept {
  engine_.post(*this);
  return never;
}

bool native_clock::run() noexcept {
  // One at a time and in order, even if the alarm has posted this job twice.
  const std::scoped_lock in_order{firing_};
  for (;;) {
    std::unique_lock lock{mutex_};
    if (by_time_.first_due() > now()) {
      if (by_time_.first() != nullptr) {
        engine_.arm(*this, by_time_.first_due());
      }
      return false;
    }
    auto& first = static_cast<entry&>(*by_time_.first());
    by_time_.remove(first);
    const auto fired = entries_.extract(first.name);
    lock.unlock();
    fired.mapped().fire();
  }
}

} // namespace weir::detail
