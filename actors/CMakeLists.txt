find_package(CAF REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(tl-expected REQUIRED)

weir_add_module(actors
  SOURCES
    src/backoff.cpp
    src/beacon.cpp
    src/caf/clock.cpp
    src/caf/errors.cpp
    src/caf/inside.cpp
    src/caf/native_endpoint.cpp
    src/caf/scheduler_module.cpp
    src/cell/context.cpp
    src/cell/family.cpp
    src/cell/inspection.cpp
    src/cell/lifecycle.cpp
    src/cell/mailbox.cpp
    src/cell/native.cpp
    src/cell/run.cpp
    src/cell/supervised.cpp
    src/cell/task_set.cpp
    src/cell/timer_queue.cpp
    src/deadline_heap.cpp
    src/endpoint.cpp
    src/engine/alarm_clock.cpp
    src/engine/blocking_pool.cpp
    src/engine/cpu_limit.cpp
    src/engine/gate.cpp
    src/engine/thread_engine.cpp
    src/engine/watchdog.cpp
    src/error.cpp
    src/event_log.cpp
    src/future.cpp
    src/io_thread.cpp
    src/names.cpp
    src/pooled.cpp
    src/run.cpp
    src/runtime.cpp
    src/slab_heap.cpp
    src/system.cpp
    src/this_actor.cpp
    src/time.cpp
    src/topic.cpp
    src/trace/carrying.cpp
    src/trace/context.cpp
    src/when.cpp
  PUBLIC CAF::core Threads::Threads tl::expected
  PRIVATE fmt::fmt spdlog::spdlog)
