#pragma once

#include "weir/streams/delimited.hpp"
#include "weir/streams/digest.hpp"
#include "weir/streams/files.hpp"
#include "weir/streams/frames.hpp"
#include "weir/streams/tcp.hpp"
