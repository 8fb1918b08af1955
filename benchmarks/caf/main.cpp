// Plain CAF: event-based actors on its default scheduler.

#include "support/harness.hpp"
#include "workloads.hpp"

#include <fmt/core.h>

int main(int argc, char** argv) {
  using namespace bench::plain_caf;
  const auto version =
      fmt::format("CAF {}.{}.{}", CAF_MAJOR_VERSION, CAF_MINOR_VERSION, CAF_PATCH_VERSION);
  return bench::run(argc, argv, version,
                    {
                        {"pingpong", pingpong},
                        {"channels", pingpong},
                        {"pairs", pairs},
                        {"ring", ring},
                        {"fanin", fanin},
                        {"skynet", skynet},
                        {"ask", ask},
                        {.name = "idle", .run = idle, .warm_up = false},
                    });
}
