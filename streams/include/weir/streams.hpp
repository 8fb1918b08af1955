#pragma once

#include "weir/actors.hpp"
#include "weir/streams/distribute.hpp"
#include "weir/streams/files.hpp"
#include "weir/streams/flat_map.hpp"
#include "weir/streams/hop.hpp"
#include "weir/streams/map_async.hpp"
#include "weir/streams/sinks.hpp"
#include "weir/streams/slices.hpp"
#include "weir/streams/source.hpp"
#include "weir/streams/sources.hpp"
#include "weir/streams/steps.hpp"
