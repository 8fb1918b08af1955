#pragma once

#include "weir/cluster/cluster.hpp"
#include "weir/remote.hpp"
