#pragma once

// Combining and splitting streams.

#include "weir/streams/fan/also_to.hpp"
#include "weir/streams/fan/concat.hpp"
#include "weir/streams/fan/coupled.hpp"
#include "weir/streams/fan/group_by.hpp"
#include "weir/streams/fan/merge.hpp"
#include "weir/streams/fan/split.hpp"
#include "weir/streams/fan/zip.hpp"
