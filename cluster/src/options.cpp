#include "weir/cluster/options.hpp"

#include "weir/settings.hpp"

namespace weir {

cluster_options load_cluster_options(const std::filesystem::path& file, cluster_options options) {
  const setting_map fields{{"registry", &options.registry},
                           {"name", &options.name},
                           {"roles", &options.roles},
                           {"lease", &options.lease},
                           {"etcd_tls.authority", &options.etcd_tls.authority},
                           {"etcd_tls.certificate", &options.etcd_tls.certificate},
                           {"etcd_tls.key", &options.etcd_tls.key}};
  settings{file}.load(fields, "cluster", "WEIR_CLUSTER_");
  return options;
}

} // namespace weir
