#pragma once

// The Reactive Streams contract, and conversions between it and sources, flows and sinks.

#include "weir/streams/reactive/contract.hpp"
#include "weir/streams/reactive/processors.hpp"
#include "weir/streams/reactive/publishers.hpp"
#include "weir/streams/reactive/subscribers.hpp"
