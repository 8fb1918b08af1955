#pragma once

#include "driver/measure.hpp"

#include <cstdio>

namespace bench {

/// Each system's version, or that it is missing.
void print_systems(std::FILE* out, const installations& systems);

void print_table_heading();

/// A row for each peer, with Weir's ratio to it.
void print_table_rows(const workload_spec& workload, const figures& measured);

/// A line for each system.
void print_json(const workload_spec& workload, const figures& measured);

} // namespace bench
