#pragma once

#include "weir/connectors/kafka.hpp"
#include "weir/messaging/detail/handle.hpp"

#include <librdkafka/rdkafka.h>

namespace weir::messaging::detail {

using kafka_config = handle<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using kafka_handle = handle<rd_kafka_t, rd_kafka_destroy>;
using kafka_topic = handle<rd_kafka_topic_t, rd_kafka_topic_destroy>;

using property_list = std::vector<std::pair<std::string, std::string>>;

/// `defaults` give way to the user's properties, and `fixed` cannot be changed. Throws
/// `errc::invalid_argument` with the name of a bad property, and never its value.
kafka_config make_config(const kafka_options& options, const property_list& defaults,
                         const property_list& fixed);

kafka_handle make_client(rd_kafka_type_t type, kafka_config config);

/// Waits until a broker says that it has the topic.
kafka_topic find_topic(rd_kafka_t* client, const kafka_options& options);

/// Throws `errc::connection_lost` for any error.
void check(rd_kafka_resp_err_t code, std::string_view action);

int milliseconds_in(duration length) noexcept;

source<record_batch> read_topic(kafka_options options, on_ready ready);
sink<record_batch> write_topic(kafka_options options, on_ready ready);

} // namespace weir::messaging::detail
