#include "weir/supervision/child_spec.hpp"

namespace weir {
namespace {

class task_runner {
public:
  using protocol = weir::protocol<>;

  task_runner(context& ctx, const callback<context&>& body) { ctx.launch(run(ctx, body)); }

private:
  static task<> run(context& ctx, callback<context&> body) {
    co_await body(ctx);
    ctx.stop();
  }
};

/// Lives as long as the actor that it stands for, unless it is killed first.
class foreign_keeper {
public:
  using protocol = weir::protocol<>;

  struct recipe {
    std::function<any_ref(context&)> make;
    any_ref latest;
  };

  foreign_keeper(context& ctx, recipe& kept) noexcept : ctx_{ctx}, kept_{kept} {}

  ~foreign_keeper() {
    if (kept_.latest) {
      kept_.latest.kill();
    }
  }

  task<> on_start() {
    if (kept_.latest) {
      co_await kept_.latest.stopped();
    }
    kept_.latest = kept_.make(ctx_);
    ctx_.watch(kept_.latest, [this](exit_reason reason) { ctx_.stop(std::move(reason)); });
  }

  task<> on_stop() {
    kept_.latest.drain(exit_reason::shutdown());
    co_await kept_.latest.stopped();
  }

private:
  context& ctx_;
  recipe& kept_;
};

} // namespace

child_spec<protocol<>> task_child(callback<context&> body) {
  return detail::actor_child<task_runner>(std::move(body));
}

child_spec<protocol<>> foreign_child(std::function<any_ref(context&)> make) {
  // Each child has its own copy of this function, which outlives its instances.
  return {&detail::type_of<foreign_keeper>,
          [kept = foreign_keeper::recipe{std::move(make), {}}](context& ctx) mutable {
            return detail::construct<foreign_keeper>(ctx, kept);
          }};
}

} // namespace weir
