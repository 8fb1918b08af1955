#include "stores.hpp"

#include "weir/messaging/detail/handle.hpp"

#include <librdkafka/rdkafka.h>
#include <nats/nats.h>

#include <map>
#include <span>

namespace bench::client {
namespace {

using weir::messaging::detail::handle;
using weir::messaging::detail::out;

struct nats_session {
  explicit nats_session(const support::nats_server& server) {
    require(natsConnection_ConnectTo(out{connection}, server.address().c_str()) == NATS_OK,
            "connect");
    jsOptions options;
    jsOptions_Init(&options);
    options.PublishAsync.MaxPending = batch;
    options.PublishAsync.StallWait = 60'000;
    options.PublishAsync.ErrHandler = [](jsCtx*, jsPubAckErr*, void*) { check("failures", 1, 0); };
    natsConnection_JetStream(out{jetstream}, connection.get(), &options);
  }

  handle<natsConnection, natsConnection_Destroy> connection;
  handle<jsCtx, jsCtx_Destroy> jetstream;
};

handle<rd_kafka_t, rd_kafka_destroy>
kafka_client(rd_kafka_type_t type, const std::map<std::string, std::string>& settings) {
  rd_kafka_conf_t* config = rd_kafka_conf_new();
  for (const auto& [name, value] : settings) {
    require(rd_kafka_conf_set(config, name.c_str(), value.c_str(), nullptr, 0) == RD_KAFKA_CONF_OK,
            "configure");
  }
  if (type == RD_KAFKA_PRODUCER) {
    rd_kafka_conf_set_dr_msg_cb(config, [](rd_kafka_t*, const rd_kafka_message_t* report, void*) {
      check("failures", report->err != RD_KAFKA_RESP_ERR_NO_ERROR ? 1 : 0, 0);
    });
  }
  return handle<rd_kafka_t, rd_kafka_destroy>{rd_kafka_new(type, config, nullptr, 0)};
}

} // namespace

void on_nats::write(std::uint64_t size) const {
  const nats_session session{server};
  jsStreamConfig stream;
  jsStreamConfig_Init(&stream);
  stream.Name = "items";
  require(js_AddStream(nullptr, session.jetstream.get(), &stream, nullptr, nullptr) == NATS_OK,
          "make the stream");
  for (std::uint64_t each = 0; each < size; ++each) {
    const std::string text = payload(each);
    require(js_PublishAsync(session.jetstream.get(), "items", text.data(),
                            static_cast<int>(text.size()), nullptr)
                == NATS_OK,
            "publish");
  }
  require(js_PublishAsyncComplete(session.jetstream.get(), nullptr) == NATS_OK, "publish");
}

double on_nats::read(std::uint64_t size) const {
  tally read{size};
  const nats_session session{server};
  jsSubOptions options;
  jsSubOptions_Init(&options);
  options.Config.MaxAckPending = INT32_MAX;
  handle<natsSubscription, natsSubscription_Destroy> subscription;
  js_PullSubscribe(out{subscription}, session.jetstream.get(), "items", "g", nullptr, &options,
                   nullptr);
  while (!read.done()) {
    natsMsgList list{};
    require(natsSubscription_Fetch(&list, subscription.get(), batch, 5000, nullptr) == NATS_OK,
            "fetch");
    for (natsMsg* each : std::span{list.Msgs, static_cast<std::size_t>(list.Count)}) {
      read.add({natsMsg_GetData(each), static_cast<std::size_t>(natsMsg_GetDataLength(each))});
      natsMsg_Ack(each, nullptr);
    }
    natsMsgList_Destroy(&list);
  }
  return read.per_second();
}

void on_kafka::write(std::uint64_t size) const {
  const auto client = kafka_client(RD_KAFKA_PRODUCER,
                                   {{"bootstrap.servers", cluster.brokers()},
                                    {"enable.idempotence", "true"},
                                    {"socket.nagle.disable", "true"},
                                    {"sticky.partitioning.linger.ms", std::to_string(sticky_ms)}});
  const handle<rd_kafka_topic_t, rd_kafka_topic_destroy> topic{
      rd_kafka_topic_new(client.get(), "items", nullptr)};
  for (std::uint64_t each = 0; each < size; ++each) {
    std::string text = payload(each);
    while (rd_kafka_produce(topic.get(), RD_KAFKA_PARTITION_UA, RD_KAFKA_MSG_F_COPY, text.data(),
                            text.size(), nullptr, 0, nullptr)
           != 0) {
      rd_kafka_poll(client.get(), 1);
    }
    if (each % 1024 == 0) {
      rd_kafka_poll(client.get(), 0);
    }
  }
  require(rd_kafka_flush(client.get(), 60'000) == RD_KAFKA_RESP_ERR_NO_ERROR, "flush");
}

double on_kafka::read(std::uint64_t size) const {
  tally read{size};
  // By default the library stops fetching for a second each time its queue is full.
  const auto client = kafka_client(RD_KAFKA_CONSUMER, {{"bootstrap.servers", cluster.brokers()},
                                                       {"group.id", "g"},
                                                       {"auto.offset.reset", "earliest"},
                                                       {"queued.min.messages", "10000000"}});
  const handle<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy> topics{
      rd_kafka_topic_partition_list_new(1)};
  rd_kafka_topic_partition_list_add(topics.get(), "items", RD_KAFKA_PARTITION_UA);
  rd_kafka_subscribe(client.get(), topics.get());
  const handle<rd_kafka_queue_t, rd_kafka_queue_destroy> queue{
      rd_kafka_queue_get_consumer(client.get())};
  for (std::vector<rd_kafka_message_t*> got(batch); !read.done();) {
    const ssize_t count = rd_kafka_consume_batch_queue(queue.get(), 10, got.data(), got.size());
    require(count >= 0, "consume");
    for (rd_kafka_message_t* each : std::span{got.data(), static_cast<std::size_t>(count)}) {
      require(each->err == RD_KAFKA_RESP_ERR_NO_ERROR, "consume");
      read.add({static_cast<const char*>(each->payload), each->len});
      rd_kafka_message_destroy(each);
    }
  }
  return read.per_second();
}

} // namespace bench::client
