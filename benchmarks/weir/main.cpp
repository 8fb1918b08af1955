#include "workloads.hpp"

int main(int argc, char** argv) {
  return bench::run(argc, argv, WEIR_VERSION,
                    {
                        {"pingpong", bench::pingpong},
                        {"pairs", bench::pairs},
                        {"ring", bench::ring},
                        {"fanin", bench::fanin},
                        {"ask", bench::ask},
                        {"skynet", bench::skynet},
                        {"restart", bench::restart},
                        {.name = "idle", .run = bench::idle, .warm_up = false},
                        {"fused", bench::fused},
                        {"async", bench::async},
                    });
}
