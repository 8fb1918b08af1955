#include "task_set.hpp"

#include "cell.hpp"

#include <fmt/core.h>

namespace weir::detail {

void task_set::handle(task<> body, owned<letter> message) {
  entry& added = add(std::move(body));
  newest_letter_ = message.get();
  added.message = std::move(message);
  added.is_handler = true;
  ++handlers_begun_;
  owner_.handlers_ += 1;
  start(added);
}

void task_set::launch(task<> body, std::string key) {
  cancel(key);
  entry& added = add(std::move(body));
  added.key = std::move(key);
  if (!added.key.empty()) {
    keyed_.emplace(added.key, &added);
  }
  start(added);
}

void task_set::cancel(const std::string& key) noexcept {
  if (const auto found = keyed_.find(key); found != keyed_.end()) {
    retire(*found->second);
  }
}

void task_set::cancel_all() noexcept {
  while (!running_.empty()) {
    retire(running_.back());
  }
  sweep();
}

void task_set::sweep() noexcept {
  while (!retired_.empty()) {
    entry& last = retired_.front();
    last.body = {};
    if (last.message && last.message->reply) {
      last.message->reply.release()->fail(
          {errc::interrupted,
           fmt::format("{} stopped while handling {}", owner_.path(), last.message->type->name)});
    }
    retired_.pop_front();
  }
}

task_set::entry& task_set::add(task<> body) {
  entry& added = running_.emplace_back();
  added.set = this;
  added.place = std::prev(running_.end());
  added.body = std::move(body);
  return added;
}

void task_set::start(entry& added) noexcept {
  if (added.body.start(added)) {
    added.finished(added.body.frame());
  }
}

void task_set::entry::finished(task_frame& frame) noexcept {
  if (frame.exception) {
    set->owner_.crashed(error::from(frame.exception), message.get());
  }
  set->retire(*this);
}

void task_set::retire(entry& ended) noexcept {
  if (std::exchange(ended.retired, true)) {
    return;
  }
  if (ended.is_handler) {
    owner_.handlers_ -= 1;
  } else if (!ended.key.empty()) {
    keyed_.erase(ended.key);
  }
  retired_.splice(retired_.end(), running_, ended.place);
  owner_.unsettled_ = true;
}

} // namespace weir::detail
