#pragma once

#include "weir/streams/detail/batch.hpp"
#include "weir/streams/pipeline.hpp"

#include <functional>

namespace weir {

/// Any stage of `T`. It costs one virtual call for each batch.
template <class T>
class any_stage {
public:
  using value_type = T;

  template <class Stage>
    requires(!std::same_as<Stage, any_stage>)
  explicit any_stage(Stage stage)
      : filler_{std::make_unique<filler_for<Stage>>(std::move(stage))} {}

  // Inlined, so that what follows keeps its state in registers through the batch.
  template <class Emit>
  [[gnu::always_inline]] progress pull(std::size_t demand, Emit&& emit) {
    const progress state = held_.empty() && filler_ ? refill(demand) : progress::ready;
    held_.drain(demand, emit);
    if (!held_.empty()) {
      return progress::ready;
    }
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    return filler_ ? state : progress::done;
  }

  /// True if the next pull gives what is left of a batch, and makes nothing new.
  [[nodiscard]] bool holds_elements() const noexcept { return !held_.empty(); }

private:
  struct filler {
    virtual ~filler() = default;
    virtual progress fill(detail::batch<T>& into, std::size_t demand) = 0;
  };

  template <class Stage>
  struct filler_for final : filler {
    explicit filler_for(Stage given) : stage{std::move(given)} {}

    progress fill(detail::batch<T>& into, std::size_t demand) override {
      return into.fill(stage, demand);
    }

    Stage stage;
  };

  [[gnu::noinline]] progress refill(std::size_t demand) {
    try {
      if (const progress state = filler_->fill(held_, demand); state != progress::done) {
        return state;
      }
    } catch (...) {
      failure_ = std::current_exception(); // It follows the elements that came before it.
    }
    filler_ = nullptr;
    return progress::done;
  }

  std::unique_ptr<filler> filler_;
  detail::batch<T> held_;
  std::exception_ptr failure_;
};

template <class Source, class T>
concept source_of = source_like<Source> && std::same_as<element_of<Source>, T>;

/// Any source of `T`. It is a recipe: nothing runs until it meets a sink, and each sink gets a
/// fresh run. It is cheap to copy.
template <class T>
class [[nodiscard]] source {
public:
  using value_type = T;

  template <source_of<T> Source>
    requires(!std::same_as<Source, source>)
  source(Source recipe)
      : open_{std::make_shared<const opener>([recipe = std::move(recipe)](run_scope& scope) {
          return any_stage<T>{recipe.open(scope)};
        })} {}

  any_stage<T> open(run_scope& scope) const { return (*open_)(scope); }

private:
  using opener = std::function<any_stage<T>(run_scope&)>;

  std::shared_ptr<const opener> open_;
};

template <source_like Source>
source(Source) -> source<element_of<Source>>;

namespace detail {

template <class In, class Result>
class erased_operation : public operation<std::function<Result(source<In>)>> {
public:
  template <class Apply>
  erased_operation(operation<Apply> typed)
      : operation<std::function<Result(source<In>)>>{
            [typed = std::move(typed)](source<In> upstream) -> Result {
              return typed(std::move(upstream));
            }} {}
};

} // namespace detail

/// This only explains a wrong use of `|`.
template <source_like Source, class In, class Result>
  requires(!source_of<Source, In>)
auto operator|(Source upstream, const detail::erased_operation<In, Result>& /*next*/) {
  static_assert(source_of<Source, In>,
                "weir: this flow or sink takes another type of element than the stream's.");
  return upstream;
}

/// Any chain of operators from `In` to `Out`.
template <class In, class Out>
using flow = detail::erased_operation<In, source<Out>>;

/// Any sink of `T` that gives an `R`.
template <class T, class R = void>
using sink = detail::erased_operation<T, task<R>>;

} // namespace weir
