#include "weir/remote/options.hpp"

#include "weir/settings.hpp"

namespace weir {

node_options load_node_options(const std::filesystem::path& file, node_options options) {
  const setting_map fields{{"listen", &options.listen},
                           {"advertise", &options.advertise},
                           {"tls.authority", &options.tls.authority},
                           {"tls.certificate", &options.tls.certificate},
                           {"tls.key", &options.tls.key},
                           {"trusted_network", &options.trusted_network},
                           {"connect_timeout", &options.connect_timeout},
                           {"failure_timeout", &options.failure_timeout},
                           {"resume_grace", &options.resume_grace},
                           {"stream_ref_lifetime", &options.stream_ref_lifetime},
                           {"max_message_bytes", &options.max_message_bytes},
                           {"max_streams_per_peer", &options.max_streams_per_peer},
                           {"max_connections", &options.max_connections},
                           {"max_buffered_bytes", &options.max_buffered_bytes}};
  settings{file}.load(fields, "", "WEIR_NODE_");
  return options;
}

} // namespace weir
