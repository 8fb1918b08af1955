#pragma once

#include "../../tests/messaging/servers.hpp"
#include "support/payloads.hpp"

namespace bench::client {

/// Rows in a transaction or a fetch, and messages in flight.
inline constexpr std::uint64_t batch = 8192;

inline void require(bool succeeded, const char* action) {
  if (!succeeded) {
    throw std::runtime_error{std::string{"cannot "} + action};
  }
}

struct on_file {
  void write(std::uint64_t size) const;
  [[nodiscard]] double read(std::uint64_t size) const;
  support::scratch_folder folder;
};

struct on_sqlite {
  void write(std::uint64_t size) const;
  [[nodiscard]] double read(std::uint64_t size) const;
  support::scratch_folder folder;
};

struct on_postgres {
  void write(std::uint64_t size) const;
  [[nodiscard]] double read(std::uint64_t size) const;
  support::postgres_server server;
};

struct on_nats {
  void write(std::uint64_t size) const;
  [[nodiscard]] double read(std::uint64_t size) const;
  support::nats_server server;
};

struct on_kafka {
  void write(std::uint64_t size) const;
  [[nodiscard]] double read(std::uint64_t size) const;
  support::kafka_cluster cluster{"items", kafka_partitions};
  int sticky_ms = 10;
};

struct on_kafka_spread : on_kafka {
  on_kafka_spread() { sticky_ms = 0; }
};

double node_channel(std::uint64_t size);

} // namespace bench::client
