#pragma once

// Streams that run apart from any one subscriber, and are joined at run time.

#include "weir/streams/hot/broadcast_hub.hpp"
#include "weir/streams/hot/merge_hub.hpp"
#include "weir/streams/hot/submission_publisher.hpp"
