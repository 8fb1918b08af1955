#pragma once

#include "weir/actors/trace.hpp"
#include "weir/observe/logs.hpp"
#include "weir/observe/observer.hpp"
#include "weir/streams/named.hpp"
