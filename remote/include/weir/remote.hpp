#pragma once

#include "weir/remote/node.hpp"
#include "weir/remote/remote_actor.hpp"
#include "weir/remote/remote_error.hpp"
#include "weir/streams.hpp"
