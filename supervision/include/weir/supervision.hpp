#pragma once

#include "weir/actors.hpp"
#include "weir/supervision/circuit_breaker.hpp"
#include "weir/supervision/pool.hpp"
#include "weir/supervision/process.hpp"
#include "weir/supervision/retry.hpp"
#include "weir/supervision/supervisor.hpp"
