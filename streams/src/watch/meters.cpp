#include "registry.hpp"

#include "weir/actors/this_actor.hpp"

// The side of a run that is watched.
namespace weir::detail {
namespace {

/// Claims the name's place among the totals, so that it never moves to `other` later.
void enrol(stream_registry& registry, const stage_identity& stage, std::uint64_t elements = 0) {
  if (is_counted(stage)) {
    add_elements(registry.ended_elements, stage.name, elements);
  }
}

} // namespace

void run_meter::join() {
  if (auto registry = stream_registry::here()) {
    auto* run = new watched_run;
    run_.reset(run);
    run->registry = std::move(registry);
  }
}

void run_meter::leave::operator()(run_probe* run) const noexcept {
  const std::unique_ptr<watched_run> ended{&watched_run::of(*run)};
  if (ended->place || is_counted(ended->last.identity)) {
    const std::scoped_lock lock{ended->registry->mutex};
    enrol(*ended->registry, ended->last.identity, ended->last.elements.get());
    if (ended->place) {
      ended->registry->runs.erase(*ended->place);
    }
  }
}

void run_meter::add_name(operator_name opened) {
  std::string_view name = opened.text;
  name = name.substr(0, name.find('<')); // GCC adds the template's arguments.
  if (!name.empty() && name != "operator()") {
    std::string& names = watched_run::of(*run_).unclaimed_operators;
    names.append(names.empty() ? "" : " ").append(name);
  }
}

void run_meter::feeds(stage_identity output) {
  if (run_) {
    // What the server of an offer sends is counted under the offer's name.
    run_->last.identity.name = output.peer.empty() ? output.name : "";
    run_->output.identity = std::move(output);
  }
}

void run_meter::sent(std::size_t count, std::size_t room) noexcept {
  if (run_) {
    consumed(count);
    run_->last.demand.set(room);
    if (room == 0) {
      run_->awaited = &run_->output;
    }
  }
}

void run_meter::show_suspended(bool waits) {
  watched_run& run = watched_run::of(*run_);
  run.at.set(!waits ? nullptr : run.awaited != nullptr ? run.awaited : &run.last);
  if (!run.place) {
    run.actor = this_actor().self().path();
    run.last.operators = std::move(run.unclaimed_operators);
    run.last.number = ++run.registry->stages_made;
    run.output.number = ++run.registry->stages_made;
    const std::scoped_lock lock{run.registry->mutex};
    enrol(*run.registry, run.last.identity);
    run.place = run.registry->runs.insert(run.registry->runs.end(), &run);
  }
}

stage_meter::stage_meter(run_meter& run, stage_identity identity) {
  if (!run) {
    return;
  }
  watched_run& owner = watched_run::of(*run.run_);
  const std::scoped_lock lock{owner.registry->mutex};
  stage_ = {&owner.stages.emplace_back(), leave{&owner}};
  stage_->counts.set(true);
  stage_->next.set(&owner.last);
  stage_->number = ++owner.registry->stages_made;
  if (identity.kind == stage_kind::operators && owner.opening) {
    stage_->operators = std::exchange(owner.unclaimed_operators, {});
  }
  stage_->identity = std::move(identity);
  enrol(*owner.registry, stage_->identity);
}

void stage_meter::leave::operator()(stage_probe* stage) const noexcept {
  watched_run& owner = watched_run::of(*run);
  const std::scoped_lock lock{owner.registry->mutex};
  if (owner.at.get() == stage) {
    owner.at.set(&owner.last);
  }
  if (owner.awaited == stage) {
    owner.awaited = nullptr;
  }
  enrol(*owner.registry, stage->identity, stage->elements.get());
  owner.stages.remove_if([stage](const stage_probe& each) { return &each == stage; });
}

void stage_meter::show_pull(std::size_t demand, std::size_t count, bool waits) noexcept {
  run_probe& run = *stage_.get_deleter().run;
  stage_->elements.set(stage_->elements.get() + count);
  stage_->demand.set(demand);
  if (const stage_probe* puller = run.at.get(); puller != nullptr && puller != stage_.get()) {
    stage_->next.set(puller);
  }
  if (waits && count < demand && run.awaited == nullptr) {
    run.awaited = stage_.get();
  }
}

} // namespace weir::detail
