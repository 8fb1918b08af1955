#pragma once

#include "../support/port.hpp"
#include "../support/program.hpp"

#include <functional>
#include <optional>

struct rd_kafka_s;
struct rd_kafka_mock_cluster_s;

namespace support {

/// Asks every few milliseconds, and throws after two minutes.
void eventually(std::string_view what, const std::function<bool()>& holds);

/// A program from the PATH, with a folder of its own that outlasts its restarts.
class server {
public:
  server(const server&) = delete;
  server& operator=(const server&) = delete;

  /// As abruptly as it can be stopped without leaving processes behind.
  void kill();

protected:
  explicit server(int signal) : signal_{signal} {}
  ~server() { kill(); }

  /// Returns once its log has `ready`.
  void launch(strings command, std::string_view ready);

  scratch_folder folder_;

private:
  int signal_;
  std::optional<program> process_;
};

/// With JetStream, on loopback. `options` are more of its arguments.
class nats_server : public server {
public:
  explicit nats_server(strings options = {});
  void start();
  [[nodiscard]] std::string address() const { return "127.0.0.1:" + port_; }

private:
  strings options_;
  std::string port_ = reserve_port();
};

/// It listens only on a socket in its folder, unless `options` say otherwise.
class postgres_server : public server {
public:
  static constexpr const char* password = "correct-horse";

  explicit postgres_server(strings options = {});
  void start();

  /// Without the password.
  [[nodiscard]] std::string url() const;

private:
  strings options_;
};

/// librdkafka's mock cluster, in this process.
class kafka_cluster {
public:
  kafka_cluster(const std::string& topic, int partitions);
  kafka_cluster(const kafka_cluster&) = delete;
  kafka_cluster& operator=(const kafka_cluster&) = delete;
  ~kafka_cluster();

  void kill();
  void start();
  [[nodiscard]] std::string brokers() const;

private:
  rd_kafka_s* owner_;
  rd_kafka_mock_cluster_s* cluster_;
};

} // namespace support
