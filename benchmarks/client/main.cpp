// The connector workloads as loops on each client library, with the same guarantees.

#include "stores.hpp"

int main(int argc, char** argv) {
  using namespace bench::client;
  using bench::reading;
  using bench::writing;
  return bench::run(argc, argv, "the client libraries",
                    {
                        writing<on_file>("file-write"),
                        reading<on_file>("file-read"),
                        writing<on_sqlite>("sqlite-write"),
                        reading<on_sqlite>("sqlite-read"),
                        writing<on_postgres>("postgres-write"),
                        reading<on_postgres>("postgres-read"),
                        writing<on_nats>("nats-write"),
                        reading<on_nats>("nats-read"),
                        writing<on_kafka>("kafka-write"),
                        reading<on_kafka_spread>("kafka-read"),
                        {"node-channel", node_channel},
                    });
}
