#include "weir/streams.hpp"

// clang-format off

struct opaque {};

void wrong_pipes(const weir::source<int>& numbers) {
  // error: weir: a source can only begin a pipeline; join two with concat, merge or zip.
  static_cast<void>(numbers | numbers);
  // error: weir: the right of | must be an operator or a sink, such as map(f) or count().
  static_cast<void>(numbers | [](int x) { return x; });
  // error: weir: the left of | must be a source; from makes one of a container.
  static_cast<void>(std::vector<int>{} | weir::count());
  // error: weir: nothing can follow a sink or a task; from_task makes a source of one.
  static_cast<void>(numbers | weir::count() | weir::take(1));
  // error: weir: this flow or sink takes another type of element than the stream's.
  static_cast<void>(numbers | weir::flow<opaque, opaque>{weir::take(1)});
}

void wrong_functions(const weir::source<int>& numbers) {
  // error: weir: this function cannot take the stream's elements.
  static_cast<void>(numbers | weir::map([](opaque) { return 1; }));
  // error: weir: this function cannot take the stream's elements.
  static_cast<void>(numbers | weir::map_async(1, [](opaque) { return 1; }));
  // error: weir: this function cannot take the stream's elements.
  static_cast<void>(numbers | weir::for_each([](opaque) {}));
  // error: weir: this function cannot take the stream's elements.
  static_cast<void>(numbers | weir::concat_map([](opaque) { return weir::empty<int>(); }));
  // error: weir: this function cannot take the stream's elements.
  static_cast<void>(numbers | weir::expand([](opaque) { return std::string{}; }));
  // error: weir: map needs a function that returns a value; use peek or for_each.
  static_cast<void>(numbers | weir::map([](int) {}));
  // error: weir: this function must take an element by const reference, and return a bool.
  static_cast<void>(numbers | weir::filter([](int) {}));
  // error: weir: this function must return a source; for a container, use expand.
  static_cast<void>(numbers | weir::concat_map([](int) { return std::string{}; }));
  // error: weir: expand needs a container or a range; for a source, use concat_map.
  static_cast<void>(numbers | weir::expand());
  // error: weir: this function must take the total so far and one of the elements.
  static_cast<void>(numbers | weir::fold(0, [](int) { return 0; }));
  // error: weir: what replaces a failure must have the stream's type of element.
  static_cast<void>(numbers | weir::recover_with([](const weir::error&) { return weir::empty<opaque>(); }));
}
