#include "tables.hpp"

#include "stream/session.hpp"

#include "weir/remote/detail/when_done.hpp"

namespace weir::detail {

const signature_codec* exported_actor::codec_for(std::string_view message) const {
  const auto found = std::ranges::find(codec->signatures, message,
                                       [](const auto* each) { return each->message_name(); });
  return found == codec->signatures.end() ? nullptr : *found;
}

template <std::invocable<export_table&> Forget>
void export_table::once_stopped(const any_ref& actor, Forget forget) {
  when_done(actor.stopped().share(), [weak = weak_from_this(), forget](future_state& /*reason*/) {
    if (const auto table = weak.lock()) {
      forget(*table);
    }
  });
}

export_table::entry export_table::add(const any_ref& actor, const protocol_codec& codec,
                                      std::string fresh_token) {
  const std::pair key{&actor.endpoint(), &codec};
  std::unique_lock lock{mutex_};
  if (entry known = by_actor_[key].lock()) {
    return known;
  }
  auto added =
      std::make_shared<const exported_actor>(exported_actor{actor, &codec, std::move(fresh_token)});
  by_actor_[key] = added;
  by_token.add(added->token, added);
  lock.unlock();
  once_stopped(actor, [key, token = added->token](export_table& table) {
    const entry removed = table.by_token.remove(token);
    const std::scoped_lock relock{table.mutex_};
    table.by_actor_.erase(key);
  });
  return added;
}

void export_table::add_name(const std::string& name, const entry& named) {
  by_name.add(name, named);
  once_stopped(named->actor, [name, only = named.get()](export_table& table) {
    table.by_name.remove(name, only);
  });
}

void export_table::close() {
  by_name.close();
  by_token.close();
}

bool session_table::add(const std::shared_ptr<stream_session>& session, const std::string& token) {
  const std::scoped_lock lock{mutex_};
  if (closed_) {
    return false;
  }
  numbers_.emplace(session.get(), ++added_);
  in_order_.emplace(added_, std::pair{session, token});
  if (!token.empty()) {
    by_token_.emplace(token, session);
  }
  return true;
}

std::shared_ptr<stream_session> session_table::find(const std::string& token) const {
  const std::scoped_lock lock{mutex_};
  const auto found = by_token_.find(token);
  return found == by_token_.end() ? nullptr : found->second;
}

void session_table::remove(const stream_session& session) {
  const std::scoped_lock lock{mutex_};
  if (const auto number = numbers_.extract(&session)) {
    by_token_.erase(in_order_.extract(number.mapped()).mapped().second);
  }
}

// In the order they began, so that a simulation repeats.
void session_table::close(const error& why) {
  std::unique_lock lock{mutex_};
  closed_ = true;
  const auto running = in_order_;
  lock.unlock();
  for (const auto& [number, each] : running) {
    each.first->abort(why);
  }
}

} // namespace weir::detail
