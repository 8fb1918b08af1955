#pragma once

#include "../../tests/messaging/servers.hpp"
#include "support/payloads.hpp"

#include "weir/messaging/connector.hpp"

namespace bench {

/// A channel on a connector, with default settings, but for those that the `client` system changes
/// too.
class connected {
public:
  void write(std::uint64_t size) const;
  [[nodiscard]] double read(std::uint64_t size) const;

protected:
  void configure(weir::messaging::connector chosen, const std::string& settings);

  support::scratch_folder folder_;

private:
  weir::messaging::connector connector_;
  std::string config_;
};

struct on_file : connected {
  on_file();
};

struct on_sqlite : connected {
  on_sqlite();
};

struct on_postgres : connected {
  on_postgres();
  support::postgres_server server;
};

struct on_nats : connected {
  on_nats();
  support::nats_server server;
};

struct on_kafka : connected {
  explicit on_kafka(int sticky_ms = 10);
  support::kafka_cluster cluster{"items", kafka_partitions};
};

struct on_kafka_spread : on_kafka {
  on_kafka_spread() : on_kafka{0} {}
};

double node_channel(std::uint64_t size);

} // namespace bench
