#include "subject.hpp"

namespace weir::tck {

numbers broken() {
  return failed<number>(std::runtime_error{"broken on purpose"});
}

subject as_source(std::string name, std::function<numbers(number count)> make) {
  return {.name = std::move(name),
          .make_publisher = [make](context& parent,
                                   number count) { return to_publisher(parent, make(count)); },
          .make_failed = [](context& parent) { return to_publisher(parent, broken()); }};
}

subject as_operator(std::string name, const steps& tested) {
  subject made =
      as_source(std::move(name), [tested](number count) { return range(0, count) | tested; });
  made.make_failed = [tested](context& parent) { return to_publisher(parent, broken() | tested); };
  return made;
}

subject as_identity(std::string name, const steps& tested) {
  subject made = as_operator(std::move(name), tested);
  made.make_processor = [tested](context& parent) { return to_processor<number>(parent, tested); };
  return made;
}

subject unordered(subject tested) {
  tested.ordered = false;
  return tested;
}

} // namespace weir::tck
