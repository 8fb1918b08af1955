#include "app_core.hpp"

namespace weir::messaging::detail {
namespace {

/// In place of an `outbox`: a connector's records go to the readers as they are.
struct forwarder {
  void emplace_back(record_batch&& records) const {
    if (!in->halted()) { // Nothing may overtake the message that stopped the channel.
      in->to_readers.deliver(std::move(records));
    }
  }

  static bool full() noexcept { return false; }
  static void flush() noexcept {}

  channel* in;
};

/// The stage that lends a queue's records to a connector.
struct lending_records {
  using value_type = record_batch;

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    if (kept_by->review(*scope)) {
      return from->pull_records(scope->waker(), demand, [&](record_batch&& fresh) {
        kept_by->lend(fresh);
        return emit(std::move(fresh));
      });
    }
    packer again;
    const progress state = kept_by->retry(*scope, demand, [&](std::unique_ptr<kept> due) {
      const record& original = static_cast<kept_message<std::string>&>(*due).original;
      again.add(original.payload, original, kept_by->lend(std::move(due)));
      return !again.full();
    });
    if (!again.empty()) {
      emit(again.take());
    }
    return state;
  }

  queue_base* from;
  std::shared_ptr<keeper> kept_by;
  run_scope* scope;
};

part& add_connector_part(app_core& app, part_spec spec) {
  part& added = app.parts.emplace_back(std::move(spec));
  added.is_connector = true;
  return added;
}

on_ready marks_running(const part& of) {
  return [state = of.state] {
    for (channel_state before : {channel_state::starting, channel_state::restarting}) {
      state->compare_exchange_strong(before, channel_state::running);
    }
  };
}

} // namespace

void add_incoming(app_core& app, channel& to) {
  for (const auto& reader : to.to_readers.queues) {
    reader->encoding = to.encoding;
    // Every reader of a broadcast meets the same bad record, and the first speaks for all.
    reader->undecodable =
        [&to, speaks = reader == to.to_readers.queues.front()](record& bad, const error& reason) {
          speaks ? to.give_up(bad, reason, nullptr) : bad.ack();
          return to.policy != on_failure::stop;
        };
  }
  part& added = add_connector_part(app, {.out = &to});
  added.body = [&to, from = to.bound->incoming(marks_running(added))] {
    return from | until(to.sources_end) | delivered<forwarder>(to, to.to_readers);
  };
}

void add_outgoing(app_core& app, channel& of) {
  part& added = add_connector_part(app, {.in = &of, .from = std::make_shared<queue_base>()});
  added.kept_by = std::make_shared<keeper>(of, *added.from, keeper::reader_kind::connector);
  of.to_connector.queues.push_back(added.from);
  const source<record_batch> records = pipeline{[&added](run_scope& scope) {
    return lending_records{added.from.get(), added.kept_by, &scope};
  }};
  added.body = [records, to = of.bound->outgoing(marks_running(added))] { return records | to; };
}

} // namespace weir::messaging::detail
