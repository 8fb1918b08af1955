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

/// Lives exactly as long as the actor that it stands for.
class foreign_keeper {
public:
  using protocol = weir::protocol<>;

  foreign_keeper(context& ctx, const std::function<any_ref(context&)>& make) : kept_{make(ctx)} {
    ctx.watch(kept_, [&ctx](exit_reason reason) { ctx.stop(std::move(reason)); });
  }

  ~foreign_keeper() { kept_.kill(); }

  task<> on_stop() {
    kept_.drain(exit_reason::shutdown());
    co_await kept_.stopped();
  }

private:
  any_ref kept_;
};

} // namespace

child_spec<protocol<>> task_child(callback<context&> body) {
  return detail::actor_child<task_runner>(std::move(body));
}

child_spec<protocol<>> foreign_child(std::function<any_ref(context&)> make) {
  return detail::actor_child<foreign_keeper>(std::move(make));
}

} // namespace weir
