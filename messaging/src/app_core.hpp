#pragma once

#include "weir/messaging/app.hpp"

#include <list>

namespace weir::messaging::detail {

/// A handler, or one end of a connector.
struct part : part_spec {
  explicit part(part_spec spec) : part_spec{std::move(spec)} {}

  /// The channel whose health and settings are this part's.
  [[nodiscard]] channel& home() const noexcept { return in != nullptr ? *in : *out; }

  bool is_connector = false;
  std::vector<fanout*> writes;
  weir::detail::failure_streak failures;

  /// Shared with the connector's `on_ready`, which may be called after the app has gone.
  std::shared_ptr<std::atomic<channel_state>> state =
      std::make_shared<std::atomic<channel_state>>(channel_state::starting);
};

/// What the copies of an app, and its actors, share.
class app_core {
public:
  app_core(context& parent, app_options given) : owner{parent}, options{std::move(given)} {}
  app_core(const app_core&) = delete;
  app_core& operator=(const app_core&) = delete;
  ~app_core() { refuse_the_rest(); }

  /// The channel with this name. Another type than before is noted as a problem.
  channel& declare(const std::string& name, const payload_type& type);

  /// Only while no part runs.
  void refuse_the_rest() noexcept;

  context& owner;
  const app_options options;
  std::map<std::string, channel> channels;
  std::list<channel> mistyped;
  std::list<part> parts;
  std::vector<std::string> problems;
  bool started = false;

  any_ref director;
  std::atomic<std::size_t> parts_left = 0;
  bool missed_deadline = false; // Read once the director has stopped.
};

/// What the configuration says of a channel's wiring.
struct wiring_choices {
  bool broadcast = false;
  bool merge = false;
  bool connector_known = true;
};

/// Gives each channel its settings and its binding, and notes the problems.
std::map<std::string, wiring_choices> configure(app_core& app);

/// Each adds the part that runs one end of a channel's connector. Throws what the binding does.
void add_incoming(app_core& app, channel& to);
void add_outgoing(app_core& app, channel& of);

/// Adds the connectors' parts, joins every part to its channels, and notes the problems.
void wire(app_core& app, const std::map<std::string, wiring_choices>& choices);

/// Starts the actor that supervises the parts, and drains them when it is stopped.
any_ref start_director(const std::shared_ptr<app_core>& app);

} // namespace weir::messaging::detail
