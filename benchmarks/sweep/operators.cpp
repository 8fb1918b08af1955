#include "texts.hpp"

namespace bench::sweep {
namespace {

using weir::context;

weir::task<std::string> after_a_turn(std::string text) {
  co_await weir::yield();
  co_return text;
}

weir::task<number> after_a_while(number value) {
  co_await weir::sleep(std::chrono::microseconds{value * 7919 % 10'000});
  co_return value;
}

weir::generator<number> numbers_below(number size) {
  for (number each = 0; each < size; ++each) {
    co_yield each;
  }
}

work read_by_hand(context& /*ctx*/, number size) {
  weir::stream_reader reader{texts(size)};
  number seen = 0;
  while (co_await reader.next()) {
    ++seen;
  }
  co_return seen;
}

work write_by_hand(context& /*ctx*/, number size) {
  number seen = 0;
  const weir::stream_writer<number> writer{weir::for_each([&](number one) { seen += one; })};
  for (number each = 0; each < size; ++each) {
    co_await writer.write(1);
  }
  co_await writer.close();
  co_return seen;
}

work skip_errors(context& /*ctx*/, number size) {
  number skipped = 0;
  const auto refuse_odd = [](number each) {
    return each % 2 == 0 ? each : throw std::invalid_argument{"odd"};
  };
  const number passed =
      co_await count_of(weir::range(0, size) | weir::map(weir::attempt(refuse_odd))
                        | weir::skip_errors([&](const weir::error&) { ++skipped; }));
  co_return passed + skipped;
}

work send_to(context& ctx, number size) {
  const tally total{size};
  co_await (texts(size) | weir::send_to(ctx.spawn<counter<std::string>>(total, size)));
  co_return co_await total.reached();
}

work reactive(context& ctx, number size) {
  return count_of(weir::from_publisher(weir::to_publisher(ctx, texts(size))));
}

/// One stream made of `size` erased steps, each around the last.
work deep(context& /*ctx*/, number size) {
  constexpr number elements = 1000;
  weir::source<number> steps = weir::range(0, elements) | weir::map([](number) { return 0UL; });
  for (number each = 0; each < size / elements; ++each) {
    steps = steps | weir::map([](number passed) { return passed + 1; });
  }
  return steps | weir::fold(number{0}, std::plus{});
}

} // namespace

features operators() {
  constexpr number many = 500'000;
  return {
      {"source", many, [](context&, number size) { return count_of(texts(size)); }},
      {"generator", many,
       [](context&, number size) {
         return count_of(weir::from_generator([size] { return numbers_below(size); }));
       }},
      {"reader", many, read_by_hand},
      {"writer", 100'000, write_by_hand},
      {"distinct", 100'000,
       [](context&, number size) { return count_of(texts(size) | weir::distinct()); }},
      {"chunk", many,
       [](context&, number size) {
         return count_of(texts(size) | weir::chunk(size / 1000) | weir::expand());
       }},
      {"chunk-within", many,
       [](context&, number size) {
         return count_of(texts(size) | weir::chunk_within(1s) | weir::expand());
       }},
      {"window-by", many,
       [](context&, number size) {
         const auto one_more = [](number so_far, number) { return so_far + 1; };
         return weir::range(0, size)
                | weir::window_by([](number each) { return each / 100; }, number{0}, one_more)
                | weir::map(&std::pair<number, number>::second)
                | weir::fold(number{0}, std::plus{});
       }},
      {"sliding", many,
       [](context&, number size) { return count_of(texts(size + 3) | weir::sliding(4)); }},
      {"buffer", many,
       [](context&, number size) { return count_of(texts(size) | weir::buffer()); }},
      {"delay", many,
       [](context&, number size) {
         return count_of(texts(size) | weir::delay(1ms, {.elements = size}));
       }},
      {"throttle", many,
       [](context&, number size) { return count_of(texts(size) | weir::throttle(size, 1ms)); }},
      {"timeout", many,
       [](context&, number size) { return count_of(texts(size) | weir::timeout(1s)); }},
      {"hop", many, [](context&, number size) { return count_of(texts(size) | weir::hop()); }},
      {"hop-64k", 10'000,
       [](context&, number size) {
         return count_of(weir::generate([] { return std::string(65536, 'x'); }) | weir::take(size)
                         | weir::hop());
       }},
      {"map-async", 200'000,
       [](context&, number size) {
         return count_of(texts(size) | weir::map_async(16, after_a_turn));
       }},
      {"map-async-wide", 50'000,
       [](context&, number size) {
         return count_of(weir::range(0, size) | weir::map_async_unordered(size, after_a_while));
       }},
      {"map-async-by-key", 200'000,
       [](context&, number size) {
         const auto key = [](const std::string& text) { return text.substr(0, 3); };
         return count_of(texts(size) | weir::map_async_by_key(256, key, after_a_turn));
       }},
      {"ask-actor", 200'000,
       [](context& ctx, number size) {
         return count_of(weir::range(0, size) | weir::ask(ctx.spawn<echo>()));
       }},
      {"send-to", many, send_to},
      {"skip-errors", 50'000, skip_errors},
      {"reactive", many, reactive},
      {"deep", 100'000, deep},
  };
}

} // namespace bench::sweep
