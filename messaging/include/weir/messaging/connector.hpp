#pragma once

#include "weir/messaging/codec.hpp"
#include "weir/messaging/record_batch.hpp"
#include "weir/settings.hpp"

namespace weir::messaging {

/// Called, on any thread, each time a run has reached the outside system.
using on_ready = std::function<void()>;

/// One channel's tie to an outside system.
///
/// A run that fails with `errc::unreachable`, `connection_lost` or `timeout`, or for lack of disk
/// space or descriptors, is restarted for as long as it takes. Any other failure stops the channel
/// once its `attempts` are used up.
class binding {
public:
  virtual ~binding() = default;

  /// Filled from `[connectors.NAME]` and then `[channels.NAME]`, before the calls below. Keep a
  /// credential in a `std::string`: no error repeats such a value.
  virtual setting_map settings() = 0;

  /// Both are called once, at the start, and only make a recipe. What they throw is reported as a
  /// fault of the wiring. Each record is acknowledged once the service is done with it.
  virtual source<record_batch> incoming(on_ready ready) = 0;

  /// Acknowledges each record once it is safe, and refuses one that the system rejects. Those that
  /// it drops are given to its next run.
  virtual sink<record_batch> outgoing(on_ready ready) = 0;

  [[nodiscard]] virtual format default_format() const { return format::binary; }
};

/// What `connector = "NAME"` stands for in the configuration.
struct connector {
  std::string name;
  std::function<std::unique_ptr<binding>()> bind;
};

/// The connector whose channels each get a copy of `prototype`.
template <std::derived_from<binding> Binding>
connector make_connector(std::string name, Binding prototype) {
  return {std::move(name),
          [prototype = std::move(prototype)] { return std::make_unique<Binding>(prototype); }};
}

/// Throws `errc::invalid_argument` if `value` is empty.
void require_setting(std::string_view value, std::string_view name);

} // namespace weir::messaging
