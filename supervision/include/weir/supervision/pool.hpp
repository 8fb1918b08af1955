#pragma once

#include "weir/supervision/supervisor.hpp"

namespace weir {

/// Each member in turn.
struct round_robin {};

/// The member with the fewest messages waiting or in hand. Only this routing can be elastic.
struct least_loaded {};

/// One queue for all: a message waits in the pool until a member has finished its last, so none is
/// behind a message that is slow, or behind the restart that one has caused.
struct first_free {};

/// A copy to every member. An ask is answered by the first member.
struct to_all {};

/// Messages with equal `Key(message)` go to the same member, in order.
template <auto Key>
struct by_key {
  template <class Message>
  static std::size_t hash(const Message& message) {
    const auto& key = std::invoke(Key, message);
    return std::hash<std::remove_cvref_t<decltype(key)>>{}(key);
  }
};

struct pool_options {
  std::size_t size = 1;

  /// If more than `size`, the pool adds a member whenever all are busy and have a message waiting.
  std::size_t max_size = 0;

  /// An added member that has had no message for this long is drained and removed.
  duration shrink_after = std::chrono::seconds{10};

  /// How each member is supervised. Members are permanent, so no rule may stop one. A name gets
  /// each member's number added. If their supervisor gives up, the pool crashes.
  child_options member{};
  supervisor_options supervision{};
};

namespace detail {

/// The members of a pool and the choice among them. It lives inside the pool's actor.
class pool_members {
public:
  pool_members(context& ctx, pool_options options, child_spec<protocol<>> member, bool may_grow);

  future<> start() const { return tree_.start(); }
  [[nodiscard]] std::size_t size() const noexcept { return members_.size(); }

  std::size_t next_in_turn() noexcept { return turn_++ % size(); }
  std::size_t least_loaded();
  [[nodiscard]] std::size_t for_hash(std::size_t hash) const noexcept;

  /// Passes the message on, waiting for room if it must. An empty task means that it has gone.
  task<> pass(std::size_t member, owned<letter> message);
  task<> pass_to_first_free(owned<letter> message);

private:
  class free_list;

  struct member_entry {
    any_ref actor;
    bool used;
  };

  void grow();
  void shrink();

  pool_options options_;
  child_spec<protocol<>> spec_;
  supervisor tree_;
  std::vector<member_entry> members_;
  std::size_t turn_ = 0;
  std::uint64_t made_ = 0;
  std::shared_ptr<free_list> free_;
};

} // namespace detail

/// An actor that speaks `Actor`'s protocol by passing each message to one of its supervised
/// members, which answers the asker directly. It waits for room in a member's mailbox, so `send`
/// to a pool feels its members' backlog. Spawn it or supervise it like any other actor.
template <actor Actor, class Routing = round_robin>
class pool {
public:
  using protocol = typename Actor::protocol;

  /// Each member gets a copy of `args`.
  template <class... Args>
  pool(context& ctx, pool_options options, Args... args)
      : members_{
            ctx,
            std::move(options),
            {&detail::type_of<Actor>, detail::actor_child<Actor>(std::move(args)...).construct},
            std::is_same_v<Routing, least_loaded>} {}

  future<> on_start() { return members_.start(); }

  template <class Message, class Reply>
  task<> on(Message message, promise<Reply> reply) {
    if constexpr (std::is_same_v<Routing, to_all>) {
      return pass_to_all(std::move(message), std::move(reply).share());
    } else if constexpr (std::is_same_v<Routing, first_free>) {
      return members_.pass_to_first_free(
          detail::seal(std::move(message), std::move(reply).share()));
    } else {
      const std::size_t member = choose(message);
      return members_.pass(member, detail::seal(std::move(message), std::move(reply).share()));
    }
  }

private:
  template <class Message>
  std::size_t choose([[maybe_unused]] const Message& message) {
    if constexpr (std::is_same_v<Routing, round_robin>) {
      return members_.next_in_turn();
    } else if constexpr (std::is_same_v<Routing, least_loaded>) {
      return members_.least_loaded();
    } else {
      return members_.for_hash(Routing::hash(message));
    }
  }

  template <std::copy_constructible Message>
  task<> pass_to_all(Message message, detail::promise_share reply) {
    for (std::size_t member = 0; member < members_.size(); ++member) {
      if (task<> waiting = members_.pass(member, detail::seal(message, std::exchange(reply, {})))) {
        co_await std::move(waiting);
      }
    }
  }

  detail::pool_members members_;
};

} // namespace weir
