#pragma once

// Handlers between named channels. Each connector has its own header in weir/connectors/.

#include "weir/messaging/app.hpp"
#include "weir/messaging/operators.hpp"
