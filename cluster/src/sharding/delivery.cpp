#include "delivery.hpp"

#include "answers.hpp"

#include "weir/actors/detail/supervised.hpp"
#include "weir/actors/engine.hpp"
#include "weir/actors/this_actor.hpp"
#include "weir/actors/trace.hpp"

#include <fmt/core.h>

namespace weir::detail {
namespace {

/// Then the entities run, on this core, while their messages are in its cache.
constexpr std::size_t items_per_turn = 128;

struct delivery {
  void open(const entity_item& item) {
    const int place = asks;
    const bool asked = item.kind == v1::EntityItem::ASK && place < sent.timeout_microseconds_size();
    asks += asked ? 1 : 0;
    const auto asker = [&] {
      return return_address{from.door, sent.first_ask() + static_cast<std::uint64_t>(place)};
    };
    const auto refusal = guarded([&] {
      const signature_codec& codec = codec_of(item);
      owned<letter> message = open_letter(codec, item.payload, from.mark, SIZE_MAX);
      if (!item.trace.empty()) [[unlikely]] {
        set_trace_bytes(*message, item.trace);
      }
      if (asked) {
        expect_answer(*message, codec, deadline_in(sent.timeout_microseconds(place)), kind,
                      asker());
      }
      if (const any_ref* crowded = entities.tell(item.entity, std::move(message))) {
        from.crowded.push_back(*crowded);
      }
    });
    if (refusal) [[unlikely]] {
      report_refusal(item.entity, *refusal);
      if (asked) {
        send_failure(asker(), *refusal, *kind);
      }
    }
  }

  void stop(const entity_item& item) const {
    if (const any_ref* target = entities.find(item.entity)) {
      if (item.kind == v1::EntityItem::DRAIN) {
        target->drain();
      } else if (item.kind == v1::EntityItem::STOP) {
        target->stop();
      } else if (item.kind == v1::EntityItem::KILL) {
        target->kill();
      }
    }
  }

  [[nodiscard]] const signature_codec& codec_of(const entity_item& item) const {
    const signature_codec* codec = kind->codec_for(item.type);
    if (codec == nullptr) {
      throw error{errc::wrong_type,
                  fmt::format("{} did not take a message that is not in its protocol",
                              kind->path_of(item.entity))};
    }
    return *codec;
  }

  void report_refusal(std::string_view id, const error& why) const {
    report(endpoint_of(this_actor()).home(),
           dead_letter{kind->path_of(id), "a remote message", why.code()});
  }

  const v1::Parcel& sent;
  known_sender& from;
  population& entities;
  const std::shared_ptr<const definition>& kind;
  int asks = 0; ///< So far.
};

} // namespace

task<> deliver(const v1::Parcel& parcel, std::shared_ptr<known_sender> from, population& to,
               const std::shared_ptr<const definition>& kind) {
  delivery work{parcel, *from, to, kind};
  for (std::string_view rest = parcel.items(); !rest.empty();) {
    if (const auto malformed = guarded([&] {
          take_entity_items(rest, items_per_turn, [&](const entity_item& item) {
            item.is_message() ? work.open(item) : work.stop(item);
          });
        })) {
      work.report_refusal("", *malformed);
      co_return;
    }
    if (!rest.empty()) {
      endpoint_of(this_actor()).engine().keep_local();
      co_await yield();
    }
  }
}

} // namespace weir::detail
