%% The entry point, and what the workloads share.
-module(bench).
-export([main/1, per_second/2, collect/1, sum_below/1]).

main(["idle", Size]) ->
    report(spawning:idle(list_to_integer(Size)));
main([Name, SizeText]) ->
    Run = workload(Name),
    Size = list_to_integer(SizeText),
    Run(Size div 10),
    report(Run(Size)).

workload("pingpong") -> fun(Size) -> messaging:pass_tokens(1, 2, Size) end;
workload("pairs") -> fun(Size) -> messaging:pass_tokens(64, 2, Size) end;
workload("ring") -> fun(Size) -> messaging:pass_tokens(1, 1000, Size) end;
workload("fanin") -> fun messaging:fanin/1;
workload("skynet") -> fun spawning:skynet/1;
workload("ask") -> fun asking:ask/1;
workload("restart") -> fun restarting:restart/1;
workload("remote-tell") -> fun(Size) -> remoting:run(tell, Size) end;
workload("remote-ask") -> fun(Size) -> remoting:run({ask, 1}, Size) end;
workload("remote-ask-256") -> fun(Size) -> remoting:run({ask, 256}, Size) end;
workload("remote-p50") -> fun(Size) -> remoting:run({latency, 50}, Size) end;
workload("remote-p99") -> fun(Size) -> remoting:run({latency, 99}, Size) end.

report(Figure) ->
    io:format("~b~n", [round(Figure)]),
    halt().

per_second(Operations, Work) ->
    {Microseconds, _} = timer:tc(Work),
    Operations * 1.0e6 / Microseconds.

%% Waits for Count results, and adds them up. Matching the sum is each workload's check.
collect(Count) -> collect(Count, 0).

collect(0, Sum) -> Sum;
collect(Count, Sum) ->
    receive
        Result when is_integer(Result) -> collect(Count - 1, Sum + Result)
    end.

sum_below(N) -> N * (N - 1) div 2.
