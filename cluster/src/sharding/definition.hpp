#pragma once

#include "hashing.hpp"

#include "weir/cluster/detail/entity_kind.hpp"
#include "weir/cluster/options.hpp"
#include "weir/remote/node.hpp"

namespace weir::detail {

/// All that a member was told about a singleton or a kind of entity. It never changes.
struct definition {
  /// Room for the id and all else that travels with a message.
  static constexpr std::size_t wrapping_bytes = 2048;

  struct message_type {
    const signature_codec* codec;
    std::uint32_t hash;
  };

  definition(node given, placement_options chosen, entity_kind made, bool one)
      : self{std::move(given)}, options{std::move(chosen)}, kind{std::move(made)}, singleton{one},
        max_payload_bytes{std::max(self.options().max_message_bytes, 2 * wrapping_bytes)
                          - wrapping_bytes} {
    for (const signature_codec* each : kind.codec->signatures) {
      const std::uint64_t hash = stable_hash(each->message_name() + ' ' + each->reply_name());
      if (codec_for(hash >> 32U) != nullptr) {
        throw error{errc::invalid_argument,
                    each->message_name() + " hashes as another message of its protocol: rename it"};
      }
      types.push_back({each, static_cast<std::uint32_t>(hash >> 32U)});
    }
  }

  [[nodiscard]] const message_type& type_of(const letter& message) const noexcept {
    return types[kind.codec->index_of(message)];
  }

  /// Null if the protocol has no such message.
  [[nodiscard]] const signature_codec* codec_for(std::uint64_t hash) const noexcept {
    const auto found = std::ranges::find(types, hash, &message_type::hash);
    return found == types.end() ? nullptr : found->codec;
  }

  [[nodiscard]] std::string path_of(std::string_view id) const {
    return singleton ? options.name : options.name + '/' + std::string{id};
  }

  /// The most that a parcel of several messages may hold.
  [[nodiscard]] std::size_t parcel_limit(std::size_t wanted) const noexcept {
    return std::min(wanted, max_payload_bytes / 2);
  }

  node self;
  placement_options options;
  entity_kind kind;
  bool singleton;
  std::size_t max_payload_bytes;
  std::vector<message_type> types;
};

} // namespace weir::detail
