#pragma once

// Everything in the actors module but weir/actors/caf.hpp, which brings CAF's headers.

#include "weir/actors/backoff.hpp"
#include "weir/actors/blocking.hpp"
#include "weir/actors/run.hpp"
#include "weir/actors/system.hpp"
#include "weir/actors/topic.hpp"
#include "weir/actors/trace.hpp"
#include "weir/actors/when.hpp"
