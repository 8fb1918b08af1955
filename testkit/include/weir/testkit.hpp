#pragma once

#include "weir/actors.hpp"
#include "weir/testkit/probe.hpp"
#include "weir/testkit/world.hpp"
