#include "connectors.hpp"
#include "workloads.hpp"

#include "weir/observe.hpp"

bench::observable_system::observable_system() {
  if (const auto options = weir::load_observe_options(); !options.metrics_listen.empty()) {
    const weir::observer observer{root(), options};
  }
}

int main(int argc, char** argv) {
  return bench::run(argc, argv, WEIR_VERSION,
                    {
                        {"pingpong", bench::pingpong},
                        {"pairs", bench::pairs},
                        {"ring", bench::ring},
                        {"fanin", bench::fanin},
                        {"ask", bench::ask},
                        {"skynet", bench::skynet},
                        {"restart", bench::restart},
                        {.name = "idle", .run = bench::idle, .warm_up = false},
                        {"fused", bench::fused},
                        {"async", bench::async},
                        {"flatmap", bench::flatmap},
                        {"merge", bench::merge},
                        {"zip", bench::zip},
                        {"group-by", bench::group_by},
                        {"map-async", bench::map_async},
                        {"short-stream", bench::short_stream},
                        {"fused-erased", bench::fused_erased},
                        {"fused-strings", bench::fused_strings},
                        {"channels", bench::channels},
#ifdef WITH_CONNECTORS
                        bench::writing<bench::on_file>("file-write"),
                        bench::reading<bench::on_file>("file-read"),
                        bench::writing<bench::on_sqlite>("sqlite-write"),
                        bench::reading<bench::on_sqlite>("sqlite-read"),
                        bench::writing<bench::on_postgres>("postgres-write"),
                        bench::reading<bench::on_postgres>("postgres-read"),
                        bench::writing<bench::on_nats>("nats-write"),
                        bench::reading<bench::on_nats>("nats-read"),
                        bench::writing<bench::on_kafka>("kafka-write"),
                        bench::reading<bench::on_kafka_spread>("kafka-read"),
                        {"node-channel", bench::node_channel},
#endif
                        {"remote-stream", bench::remote_stream, bench::serve},
                        {"remote-tell", bench::remote_tell},
                        {"remote-ask", bench::remote_ask},
                        {"remote-ask-256", bench::remote_ask_256},
                        {"remote-64k", bench::remote_64k},
                        {"remote-1000", bench::remote_1000},
                        {"remote-p50", bench::remote_p50},
                        {"remote-p99", bench::remote_p99},
                        {"sharded-tell", bench::sharded_tell, bench::host_entities},
                        {"sharded-1000", bench::sharded_1000},
                        {"entities", bench::entities},
                    });
}
