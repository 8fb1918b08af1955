#include "scheduler_module.hpp"

#include "clock.hpp"

#include "weir/actors/detail/pooled.hpp"

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/execution_unit.hpp>
#include <caf/resumable.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>

namespace weir::detail {
namespace {

/// Messages that a native actor handles in one turn. CAF's default is no limit.
constexpr std::size_t native_burst = 256;

class scheduler_module final : public caf::scheduler::abstract_coordinator {
public:
  scheduler_module(caf::actor_system& host, engine& runs_on)
      : abstract_coordinator{host}, engine_{runs_on}, unit_{*this}, clock_{runs_on} {}

  void enqueue(caf::resumable* actor) override {
    if (stopped_.load(std::memory_order_acquire)) {
      cleanup_and_release(actor);
    } else {
      engine_.post(*new native_job{*this, *actor});
    }
  }

  caf::actor_clock& clock() noexcept override { return clock_; }

  void stop() override {
    if (stopped_.load(std::memory_order_acquire)) {
      return;
    }
    stop_actors();
    stopped_.store(true, std::memory_order_release);
    engine_.stop();
    clock_.cancel_all();
  }

private:
  class unit final : public caf::execution_unit {
  public:
    explicit unit(scheduler_module& owner) : execution_unit{&owner.system()}, owner_{owner} {}
    void exec_later(caf::resumable* actor) override { owner_.enqueue(actor); }

  private:
    scheduler_module& owner_;
  };

  /// Holds the reference that CAF gave the scheduler.
  class native_job final : public job, public pooled {
  public:
    native_job(scheduler_module& owner, caf::resumable& actor) : owner_{owner}, actor_{actor} {}

    bool run() noexcept override {
      if (owner_.stopped_.load(std::memory_order_acquire)) {
        cleanup_and_release(&actor_);
      } else if (actor_.resume(&owner_.unit_, native_burst) == caf::resumable::resume_later) {
        return true;
      } else {
        actor_.intrusive_ptr_release_impl();
      }
      delete this;
      return false;
    }

  private:
    scheduler_module& owner_;
    caf::resumable& actor_;
  };

  engine& engine_;
  unit unit_;
  native_clock clock_;
  std::atomic<bool> stopped_ = false;
};

struct scheduled_config : caf::actor_system_config {
  explicit scheduled_config(engine& runs_on) {
    module_factories.emplace_back(
        [&runs_on](caf::actor_system& host) -> caf::actor_system::module* {
          return new scheduler_module{host, runs_on};
        });
  }
};

struct configured_system {
  explicit configured_system(engine& runs_on) : config{runs_on} {
    // Native actors in a cycle would otherwise hold up shutdown for ever.
    host.await_actors_before_shutdown(false);
  }

  scheduled_config config;
  caf::actor_system host{config};
};

} // namespace

std::shared_ptr<caf::actor_system> make_caf_system(engine& runs_on) {
  auto made = std::make_shared<configured_system>(runs_on);
  return {made, &made->host};
}

} // namespace weir::detail
