#include "survey.hpp"

#include "weir/actors/this_actor.hpp"
#include "weir/supervision/detail/inspection.hpp"

#include <algorithm>

namespace weir::detail {
namespace {

using ranked_actor = survey::ranked_actor;

/// Keeps `best` as the few with the highest score above 0, highest first.
template <std::invocable<const ranked_actor&> Score>
void rank(std::vector<ranked_actor>& best, const ranked_actor& candidate, Score score) {
  const auto place = std::ranges::upper_bound(best, score(candidate), std::greater{}, score);
  if (score(candidate) > 0 && place - best.begin() < std::ptrdiff_t{survey::max_ranked}) {
    best.insert(place, candidate);
    if (best.size() > survey::max_ranked) {
      best.pop_back();
    }
  }
}

void add(survey& found, sighting seen, const sampler::shares& running) {
  survey::type_total& total = found.types[seen.type];
  total = {total.actors + 1, total.queued + seen.backlog, std::max(total.deepest, seen.backlog)};
  if (is_supervisor(*seen.type) && found.supervisors.size() < survey::max_supervisors) {
    found.supervisors.push_back(seen);
  }
  const auto share = running.find(&seen.actor.endpoint());
  if (share != running.end() || seen.backlog > 0) {
    const ranked_actor candidate{std::move(seen),
                                 share != running.end() ? share->second : sampler::actor_share{}};
    rank(found.busiest, candidate, [](const ranked_actor& each) { return each.share.busy; });
    rank(found.deepest, candidate, [](const ranked_actor& each) { return each.seen.backlog; });
  }
}

} // namespace

task<survey> take_survey(context& inside, sampler::shares running) {
  survey found;
  census walk{inside};
  for (bool more = true; more;) {
    const time_point start = now();
    std::vector<sighting> few = walk.next();
    more = !few.empty();
    for (sighting& each : few) {
      add(found, std::move(each), running);
    }
    // Anything longer was a pause of the process, which is no reason to rest.
    found.cost += std::min<duration>(now() - start, std::chrono::milliseconds{2});
    co_await yield();
  }
  std::ranges::reverse(found.supervisors); // The census gives the newest first.
  co_return found;
}

} // namespace weir::detail
