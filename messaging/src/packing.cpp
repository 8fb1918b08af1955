#include "weir/messaging/record_batch.hpp"
#include "weir/streams/detail/cutting.hpp"

namespace weir::messaging {
namespace {

struct packing {
  using value_type = record_batch;

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    const auto state = try_pull(upstream, demand, [this](record&& each) {
      made.add(each.payload, each, std::move(each.receipt));
      return !made.full();
    });
    if (!made.empty()) {
      emit(made.take());
    }
    if (!state) {
      state.error().raise();
    }
    return *state;
  }

  any_stage<record> upstream;
  detail::packer made{};
};

struct unpacker {
  using value_type = record;

  static std::size_t wanted(std::size_t demand) noexcept { return demand; }
  void add(record_batch&& whole) noexcept { rest = std::move(whole); }
  [[nodiscard]] bool empty() const noexcept { return rest.empty(); }

  void cut(std::size_t demand, auto& emit) {
    while (demand > 0 && !rest.empty()) {
      demand = emit(rest.take_record()) ? demand - 1 : 0;
    }
  }

  record_batch rest{};
};

} // namespace

flow<record, record_batch> packed() {
  return stage_operation(
      [](any_stage<record> upstream, run_scope&) { return packing{std::move(upstream)}; });
}

flow<record_batch, record> unpacked() {
  return stage_operation([](any_stage<record_batch> upstream, run_scope&) {
    return weir::detail::cutting{std::move(upstream), unpacker{}};
  });
}

} // namespace weir::messaging
