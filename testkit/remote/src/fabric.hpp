#pragma once

#include "weir/actors/context.hpp"
#include "weir/remote/options.hpp"
#include "weir/remote/transport.hpp"

#include <map>
#include <set>

namespace weir::detail::simulated {

/// One run of a host, as the network sees it.
struct station {
  std::string name;
  duration failure_timeout;
  std::function<void(wire::incoming_call)> accept{};
  bool up = true;
};

struct scheduled : hint {
  duration delay;
  std::function<void()> event;
};

class connection;

/// The simulated wires. Every event runs in one actor, on the world's clock.
class fabric : public std::enable_shared_from_this<fabric> {
public:
  static std::shared_ptr<fabric> start(context& root);

  std::unique_ptr<wire::transport> plug_in(const std::string& name, const node_options& options);
  std::shared_ptr<wire::call> dial(const std::shared_ptr<station>& from, const std::string& address,
                                   wire::method which);

  void unplug(const std::string& name);

  /// Resets each connection for which `chosen` is true.
  void reset(const std::function<bool(const connection&)>& chosen);

  void block(const std::string& from, const std::string& to);
  void heal();
  void set_paused(const std::string& name, bool paused);
  [[nodiscard]] bool passes(const std::string& from, const std::string& to) const;

  [[nodiscard]] std::shared_ptr<station> find(const std::string& name) const;
  void after(duration delay, std::function<void()> event) const;
  void after_a_delay(std::function<void()> event) const;
  void forget(std::uint64_t number) { connections_.erase(number); }

  /// Drops everything, when the world ends.
  void clear();

  duration least_delay{};
  duration most_delay{};

private:
  void review_connections();

  receiver<scheduled> clock_;
  std::map<std::string, std::shared_ptr<station>> stations_;
  std::map<std::uint64_t, std::shared_ptr<connection>> connections_;
  std::uint64_t dialled_ = 0;
  std::set<std::pair<std::string, std::string>> blocked_;
  std::set<std::string> paused_;
};

} // namespace weir::detail::simulated
