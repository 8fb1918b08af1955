#pragma once

#include "weir/remote/node.hpp"

#include <map>
#include <mutex>
#include <unordered_map>

// What a node has made reachable. Any thread may use these. What leaves a table is destroyed
// outside its lock, since it may hold users' refs.
namespace weir::detail {

template <class Entry>
class name_map {
public:
  using entry = std::shared_ptr<const Entry>;

  /// Throws `errc::name_taken`. Once closed it keeps nothing, since an entry may hold the node.
  void add(const std::string& name, entry added) {
    const std::scoped_lock lock{mutex_};
    if (!closed_ && !entries_.try_emplace(name, std::move(added)).second) {
      throw error{errc::name_taken, "this node has something named \"" + name + "\" already"};
    }
  }

  entry find(const std::string& name) const {
    const std::scoped_lock lock{mutex_};
    const auto found = entries_.find(name);
    return found == entries_.end() ? nullptr : found->second;
  }

  /// Up to `max_listed` of the names whose entries pass `test`.
  template <std::predicate<const Entry&> Test>
  std::vector<std::string> names(Test test) const {
    std::vector<std::string> found;
    const std::scoped_lock lock{mutex_};
    for (auto each = entries_.begin(); each != entries_.end() && found.size() < max_listed;
         ++each) {
      if (test(*each->second)) {
        found.push_back(each->first);
      }
    }
    return found;
  }

  /// Gives what had the name. If `only` is given, anything else keeps it.
  entry remove(const std::string& name, const Entry* only = nullptr) {
    const std::scoped_lock lock{mutex_};
    const auto found = entries_.find(name);
    const bool matches =
        found != entries_.end() && (only == nullptr || found->second.get() == only);
    return matches ? std::move(entries_.extract(found).mapped()) : nullptr;
  }

  void close() {
    decltype(entries_) removed;
    const std::scoped_lock lock{mutex_};
    closed_ = true;
    removed.swap(entries_);
  }

private:
  static constexpr std::size_t max_listed = 100;

  mutable std::mutex mutex_;
  std::unordered_map<std::string, entry> entries_;
  bool closed_ = false;
};

/// A local actor that other nodes may use, through one protocol.
struct exported_actor {
  /// Null if the protocol has no such message.
  [[nodiscard]] const signature_codec* codec_for(std::string_view message) const;

  any_ref actor;
  const protocol_codec* codec;
  std::string token;
};

/// The actors that a node has given out. Each stays until it stops.
class export_table : public std::enable_shared_from_this<export_table> {
public:
  using entry = std::shared_ptr<const exported_actor>;

  /// The same actor and protocol always get the same entry.
  entry add(const any_ref& actor, const protocol_codec& codec, std::string fresh_token);
  void add_name(const std::string& name, const entry& named);
  void close();

  name_map<exported_actor> by_token;
  name_map<exported_actor> by_name;

private:
  template <std::invocable<export_table&> Forget>
  void once_stopped(const any_ref& actor, Forget forget);

  std::mutex mutex_;
  std::map<std::pair<const endpoint*, const protocol_codec*>, std::weak_ptr<const exported_actor>>
      by_actor_;
};

/// The streams that are running, at either end.
class session_table {
public:
  /// Returns false once closed. A server's session can be found by its `token`, if it has one.
  bool add(const std::shared_ptr<stream_session>& session, const std::string& token);
  std::shared_ptr<stream_session> find(const std::string& token) const;
  void remove(const stream_session& session);
  void close(const error& why);

private:
  mutable std::mutex mutex_;
  std::map<std::uint64_t, std::pair<std::shared_ptr<stream_session>, std::string>> in_order_;
  std::unordered_map<const stream_session*, std::uint64_t> numbers_;
  std::unordered_map<std::string, std::shared_ptr<stream_session>> by_token_;
  std::uint64_t added_ = 0;
  bool closed_ = false;
};

} // namespace weir::detail
