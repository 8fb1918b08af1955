#include "link_table.hpp"

#include "node_core.hpp"
#include "proxy.hpp"
#include "reader.hpp"

#include "weir/actors/detail/push_pruned.hpp"

#include <fmt/core.h>

namespace weir::detail {

void check_protocol(const v1::ActorRef& packed, const protocol_codec& wanted,
                    find_options options) {
  for (const signature_codec* each : wanted.signatures) {
    const v1::Signature needed = signature_of(*each);
    const auto spoken =
        std::ranges::find(packed.protocol(), needed.message(), &v1::Signature::message);
    if (spoken == packed.protocol().end() && !options.partial) {
      throw error{errc::wrong_type,
                  fmt::format("{} does not take {}", remote_path(packed), needed.message())};
    }
    if (spoken != packed.protocol().end() && spoken->reply() != needed.reply()) {
      throw error{errc::wrong_type,
                  fmt::format("{} answers {} with {}, but {} was asked for", remote_path(packed),
                              needed.message(),
                              spoken->reply().empty() ? "nothing" : spoken->reply(),
                              needed.reply().empty() ? "nothing" : needed.reply())};
    }
  }
}

peer_mutex link_table::mutex_of(std::uint64_t peer) {
  if (peer_mutexes_.size() >= sweep_mutexes_at_) {
    std::erase_if(peer_mutexes_, [](const auto& each) { return each.second.expired(); });
    sweep_mutexes_at_ = 2 * peer_mutexes_.size() + 16;
  }
  std::weak_ptr<std::mutex>& known = peer_mutexes_[peer];
  peer_mutex shared = known.lock();
  if (!shared) {
    known = shared = std::make_shared<std::mutex>();
  }
  return shared;
}

std::pair<std::shared_ptr<link>, bool> link_table::current_or_new(std::uint64_t peer,
                                                                  const std::string& address) {
  std::shared_ptr<link> replaced;
  const std::scoped_lock lock{mutex_};
  if (closed_) {
    throw node_.stopped();
  }
  auto entry = peers_.find(peer);
  if (entry == peers_.end()) {
    entry = peers_.emplace(peer, peer_entry{spawn_reader(node_.shared_from_this(), peer)}).first;
  }
  auto& [reader, current, earlier] = entry->second;
  if (current && !current->lost()) {
    return {current, false};
  }
  replaced = std::exchange(current, std::make_shared<link>(node_.shared_from_this(), peer, address,
                                                           reader, mutex_of(peer)));
  push_pruned(earlier, replaced, [](const std::weak_ptr<link>& each) { return each.expired(); });
  return {current, true};
}

std::shared_ptr<link> link_table::to(const v1::ActorRef& actor) {
  auto [found, is_new] = current_or_new(actor.incarnation(), actor.address());
  if (is_new) {
    found->dial();
  }
  return found;
}

std::shared_ptr<wire::call_listener> link_table::accept(const v1::Hello& hello,
                                                        const std::shared_ptr<wire::call>& call) {
  if (hello.to_incarnation() != node_.incarnation()) {
    throw error{errc::stopped, "its node has gone, and another has its address"};
  }
  for (;;) {
    if (auto listener =
            current_or_new(hello.incarnation(), hello.address()).first->accept(hello, call)) {
      return listener;
    }
  }
}

bool link_table::retire_reader(std::uint64_t peer, const link& last) {
  decltype(peers_)::node_type removed;
  const std::scoped_lock lock{mutex_};
  const auto entry = peers_.find(peer);
  if (entry != peers_.end() && entry->second.current.get() == &last) {
    removed = peers_.extract(entry);
  }
  return !removed.empty();
}

std::vector<std::shared_ptr<link>> link_table::remove_reader(std::uint64_t peer,
                                                             const any_ref& reader) {
  std::vector<std::shared_ptr<link>> links;
  const std::scoped_lock lock{mutex_};
  if (const auto entry = peers_.find(peer);
      entry != peers_.end() && entry->second.reader == reader) {
    for (const auto& each : entry->second.earlier) {
      if (auto alive = each.lock()) {
        links.push_back(std::move(alive));
      }
    }
    links.push_back(std::move(entry->second.current));
    peers_.erase(entry);
  }
  return links;
}

endpoint_ptr link_table::unpack(const v1::ActorRef& packed, const protocol_codec& codec,
                                find_options options) {
  if (packed.token().empty()) {
    throw error{errc::invalid_argument, "this ActorRef is empty: it was never given an actor"};
  }
  const auto own = packed.incarnation() == node_.incarnation()
                       ? node_.exports().by_token.find(packed.token())
                       : nullptr;
  if (own) {
    // Against the table, not the sender's word, because a local ref is not checked again.
    check_protocol(node_.pack(*own), codec, {});
    return endpoint_ptr{&own->actor.endpoint()};
  }
  check_protocol(packed, codec, options);
  std::unique_lock lock{mutex_};
  std::weak_ptr<remote_target>& known = targets_[packed.token()];
  auto target = known.lock();
  if (!target) {
    known = target = std::make_shared<remote_target>(node_.shared_from_this(), packed,
                                                     mutex_of(packed.incarnation()));
  }
  lock.unlock();
  return target->proxy(codec);
}

void link_table::forget_target(const std::string& token) {
  const std::scoped_lock lock{mutex_};
  if (const auto known = targets_.find(token); known != targets_.end() && known->second.expired()) {
    targets_.erase(known);
  }
}

bool link_table::has_backlog() const {
  return std::ranges::any_of(all(), &link::has_backlog);
}

void link_table::close() {
  {
    const std::scoped_lock lock{mutex_};
    closed_ = true;
  }
  for (const auto& each : all()) {
    each->say_goodbye();
  }
}

std::vector<std::shared_ptr<link>> link_table::all() const {
  const std::scoped_lock lock{mutex_};
  std::vector<std::shared_ptr<link>> links;
  links.reserve(peers_.size());
  for (const auto& [incarnation, entry] : peers_) {
    links.push_back(entry.current);
  }
  return links;
}

} // namespace weir::detail
