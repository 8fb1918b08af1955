%% The workloads that measure what a process itself costs.
-module(spawning).
-export([skynet/1, idle/1]).

skynet(Leaves) ->
    Sum = bench:sum_below(Leaves),
    bench:per_second((10 * Leaves - 1) div 9, fun() ->
        spawn_node(self(), 0, Leaves),
        Sum = bench:collect(1)
    end).

spawn_node(Parent, First, Leaves) ->
    spawn(fun() -> Parent ! total(First, Leaves) end).

total(Number, 1) -> Number;
total(First, Leaves) ->
    Share = Leaves div 10,
    [spawn_node(self(), First + I * Share, Share) || I <- [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]],
    bench:collect(10).

idle(Count) ->
    Before = resident_bytes(),
    Sleepers = [spawn(fun() -> receive Judge -> Judge ! Number end end)
                || Number <- lists:seq(0, Count - 1)],
    lists:foreach(fun await_idle/1, Sleepers),
    garbage_collect(),
    Growth = resident_bytes() - Before,

    [Sleeper ! self() || Sleeper <- Sleepers],
    Sum = bench:sum_below(Count),
    Sum = bench:collect(Count),
    Growth / Count.

await_idle(Pid) ->
    case process_info(Pid, status) of
        {status, waiting} -> ok;
        {status, _} -> erlang:yield(), await_idle(Pid)
    end.

resident_bytes() ->
    {ok, Status} = file:read_file("/proc/self/status"),
    {match, [KiB]} = re:run(Status, "VmRSS:\\s*(\\d+)", [{capture, all_but_first, list}]),
    1024 * list_to_integer(KiB).
