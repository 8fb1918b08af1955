#include "texts.hpp"

#include <numeric>

namespace bench::sweep {
namespace {

using weir::context;

/// The elements that each group, inner stream, subscriber or producer has.
constexpr number share = 100;

work sum_of(std::vector<work> parts) {
  const std::vector<number> counts = co_await weir::when_all(std::move(parts));
  co_return std::reduce(counts.begin(), counts.end());
}

work group_by(context& /*ctx*/, number size) {
  const number keys = size / share;
  return count_of(weir::range(0, size)
                  | weir::group_by([keys](number each) { return each * 7919 % keys; })
                  | weir::merge_map(keys, [](auto group) { return group; }));
}

template <class Inner>
work merged(number size, Inner inner) {
  return count_of(weir::range(0, size / share) | weir::merge_map(size / share, inner));
}

/// One inner stream has all the elements, while the others only wait.
work merge_mostly_idle(context& /*ctx*/, number size) {
  const auto inner = [size](number index) -> weir::source<number> {
    if (index + 1 < size / share) {
      return weir::ticks(1h) | weir::map([](auto) { return number{0}; });
    }
    return weir::range(0, size) | weir::map_async(1, [](number each) -> work {
             co_await weir::yield();
             co_return each;
           });
  };
  return count_of(weir::range(0, size / share) | weir::merge_map(size / share, inner)
                  | weir::take(size));
}

work broadcast(context& /*ctx*/, number size) {
  co_return std::get<1>(co_await (texts(size) | weir::broadcast(weir::last(), weir::count())));
}

work balance(context& /*ctx*/, number size) {
  const auto counts = co_await (texts(size) | weir::balance(size / 1000, weir::count()));
  co_return std::reduce(counts.begin(), counts.end());
}

work broadcast_hub(context& ctx, number size) {
  const weir::broadcast_hub<number> hub;
  std::vector<work> readers;
  while (readers.size() < size / share) {
    readers.push_back(count_of(hub.join()));
  }
  ctx.launch(weir::range(0, share) | hub.sink());
  return sum_of(std::move(readers));
}

work merge_hub(context& ctx, number size) {
  const weir::merge_hub<std::string> hub;
  for (number each = 0; each < size / share; ++each) {
    ctx.launch(texts(share) | hub.sink());
  }
  return count_of(hub.source() | weir::take(size));
}

work submit(context& ctx, number size) {
  weir::submission_publisher<number> numbers{ctx};
  auto [counting, total] = weir::to_subscriber<number>(ctx, weir::count());
  numbers.subscribe(counting);
  for (number each = 0; each < size; ++each) {
    co_await numbers.submit(each);
  }
  numbers.close();
  co_return co_await std::move(total);
}

template <number Count>
work distribute(context& /*ctx*/, number size) {
  const weir::workers<std::string, std::size_t> set;
  for (number each = 0; each < Count; ++each) {
    set.add(std::to_string(each), weir::map([](const std::string& text) { return text.size(); }));
  }
  return count_of(texts(size) | weir::distribute(set));
}

work one_kill_switch(context& /*ctx*/, number size) {
  const weir::kill_switch stop;
  std::vector<work> streams;
  while (streams.size() + 1 < size) {
    streams.push_back(
        count_of(weir::concat(weir::values(0UL), weir::ticks(1h)) | weir::until(stop)));
  }
  streams.push_back(count_of(weir::values(0) | weir::on_complete([stop] { stop.drain(); })));
  return sum_of(std::move(streams));
}

} // namespace

features junctions() {
  constexpr number many = 300'000;
  return {
      {"group-by", many, group_by},
      {"concat-map", many,
       [](context&, number size) {
         return count_of(weir::range(0, size) | weir::concat_map([](number) { return texts(1); }));
       }},
      {"merge-map", many,
       [](context&, number size) { return merged(size, [](number) { return texts(share); }); }},
      {"merge-map-hops", 100'000,
       [](context&, number size) {
         return merged(size, [](number) { return texts(share) | weir::hop(); });
       }},
      {"merge-map-mostly-idle", 10'000, merge_mostly_idle},
      {"zip", many,
       [](context&, number size) { return count_of(weir::zip(texts(size), texts(size))); }},
      {"broadcast", many, broadcast},
      {"balance", many, balance},
      {"broadcast-hub", many, broadcast_hub},
      {"merge-hub", many, merge_hub},
      {"submit", many, submit},
      {"distribute-4", many, distribute<4>},
      {"distribute-400", many, distribute<400>},
      {"kill-switch", 10'000, one_kill_switch},
  };
}

} // namespace bench::sweep
