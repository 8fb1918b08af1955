#include "cell/cell.hpp"
#include "engine/real_time_engine.hpp"

#include "weir/actors/caf.hpp"

#include <caf/ref_counted.hpp>
#include <caf/resumable.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>

namespace weir {
namespace {

/// Runs Weir's actors on the workers of a CAF system that someone else owns.
class hosted_engine final : public detail::real_time_engine {
public:
  hosted_engine(caf::actor_system& host, const system_options& options)
      : real_time_engine{options}, host_{host} {}

  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): losing an actor is worse than ending.
  void post(job& work) noexcept override { host_.scheduler().enqueue(new hosted_job{work}); }

private:
  class hosted_job final : public caf::resumable, public caf::ref_counted {
  public:
    explicit hosted_job(job& work) noexcept : work_{work} {}

    resume_result resume(caf::execution_unit* /*unit*/, std::size_t /*max_messages*/) override {
      return work_.run() ? resume_later : done;
    }
    void intrusive_ptr_add_ref_impl() override { ref(); }
    void intrusive_ptr_release_impl() override { deref(); }

  private:
    job& work_;
  };

  caf::actor_system& host_;
};

} // namespace

system inside(caf::actor_system& host, const system_options& options) {
  return system{
      *new detail::runtime{options, std::make_unique<hosted_engine>(host, options), &host}};
}

caf::actor_system& caf_system(context& ctx) noexcept {
  return detail::endpoint_of(ctx).home().caf_system();
}

} // namespace weir
