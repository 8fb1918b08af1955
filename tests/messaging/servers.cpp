#include "servers.hpp"

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

namespace support {
namespace {

/// PostgreSQL refuses to run as root. In a user namespace it is someone else, who can still read
/// all that root owns.
strings as_ordinary_user(strings command) {
  if (::geteuid() == 0) {
    command.insert(command.begin(), {"unshare", "--user", "--map-user=65534", "--map-group=65534"});
  }
  command.insert(command.begin(), "/usr/bin/env");
  return command;
}

bool has_ended(pid_t id) {
  siginfo_t info{};
  return ::waitid(P_PID, static_cast<id_t>(id), &info, WEXITED | WNOHANG | WNOWAIT) != 0
         || info.si_pid != 0;
}

} // namespace

void eventually(std::string_view what, const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{2};
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error{"waited in vain for " + std::string{what}};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
  }
}

void server::kill() {
  if (process_) {
    ::kill(process_->id(), signal_);
    process_->wait();
    process_.reset();
  }
}

void server::launch(strings command, std::string_view ready) {
  const std::string log = folder_.file("log", "");
  command.insert(command.begin(), {"/bin/sh", "-c", R"(exec "$@" >"$0" 2>&1)", log});
  process_.emplace(std::move(command));
  eventually(ready, [&] {
    const bool ended = has_ended(process_->id());
    const std::string text = (std::ostringstream{} << std::ifstream{log}.rdbuf()).str();
    if (ended) {
      throw std::runtime_error{"the server did not start: " + text};
    }
    return text.find(ready) != std::string::npos;
  });
}

nats_server::nats_server(strings options) : server{SIGKILL}, options_{std::move(options)} {
  start();
}

void nats_server::start() {
  strings command{"nats-server", "-js", "-sd", folder_ / "data", "-a", "127.0.0.1", "-p", port_};
  command.insert(command.end(), options_.begin(), options_.end());
  launch(command, "Server is ready");
}

postgres_server::postgres_server(strings options) : server{SIGQUIT}, options_{std::move(options)} {
  program init{
      as_ordinary_user({"initdb", "--no-sync", "--no-locale", "-E", "UTF8", "-U", "weir", "-A",
                        "md5", "--pwfile", folder_.file("password", password), folder_ / "data"})};
  if (init.wait() != 0) {
    throw std::runtime_error{"initdb failed: " + init.errors};
  }
  start();
}

void postgres_server::start() {
  strings command{"postgres", "-D", folder_ / "data", "-k",       folder_.path(), "-h",
                  "",         "-p", "5432",           "--jit=off"};
  command.insert(command.end(), options_.begin(), options_.end());
  launch(as_ordinary_user(command), "ready to accept connections");
}

std::string postgres_server::url() const {
  return "host=" + folder_.path().string() + " port=5432 user=weir dbname=postgres";
}

kafka_cluster::kafka_cluster(const std::string& topic, int partitions) {
  rd_kafka_conf_t* quiet = rd_kafka_conf_new();
  rd_kafka_conf_set_log_cb(quiet, nullptr);
  owner_ = rd_kafka_new(RD_KAFKA_PRODUCER, quiet, nullptr, 0);
  cluster_ = rd_kafka_mock_cluster_new(owner_, 1);
  rd_kafka_mock_topic_create(cluster_, topic.c_str(), partitions, 1);
}

kafka_cluster::~kafka_cluster() {
  rd_kafka_mock_cluster_destroy(cluster_);
  rd_kafka_destroy(owner_);
}

void kafka_cluster::kill() {
  rd_kafka_mock_broker_set_down(cluster_, 1);
}

void kafka_cluster::start() {
  rd_kafka_mock_broker_set_up(cluster_, 1);
}

std::string kafka_cluster::brokers() const {
  return rd_kafka_mock_cluster_bootstraps(cluster_);
}

} // namespace support
