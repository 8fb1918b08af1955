%% The workloads that pass messages between a fixed set of processes.
-module(messaging).
-export([pass_tokens/3, fanin/1]).

pass_tokens(Rings, Length, Size) ->
    Hops = Size div Rings,
    Laps = Rings * ((Hops + Length - 1) div Length),
    Firsts = [ring(Length, self()) || _ <- lists:seq(1, Rings)],
    bench:per_second(Rings * Hops, fun() ->
        [First ! Hops || First <- Firsts],
        Laps = bench:collect(Rings)
    end).

ring(Length, Judge) ->
    Relay = fun() -> receive {next, Next} -> relay(Next, Judge, 1) end end,
    [First | Rest] = Relays = [spawn(Relay) || _ <- lists:seq(1, Length)],
    [Pid ! {next, Next} || {Pid, Next} <- lists:zip(Relays, Rest ++ [First])],
    First.

relay(Next, Judge, Handled) ->
    receive
        1 ->
            Judge ! Handled;
        Hops ->
            Next ! Hops - 1,
            relay(Next, Judge, Handled + 1)
    end.

fanin(Size) ->
    Senders = 8,
    Each = Size div Senders,
    Sum = Senders * bench:sum_below(Each),
    Judge = self(),
    %% Off the heap, a long queue is not copied by every collection and senders do not contend.
    Receiver = spawn_opt(fun() -> Judge ! bench:collect(Senders * Each) end,
                         [{message_queue_data, off_heap}]),
    bench:per_second(Senders * Each, fun() ->
        [spawn(fun() -> send(Receiver, 0, Each) end) || _ <- lists:seq(1, Senders)],
        Sum = bench:collect(1)
    end).

send(_, Count, Count) -> ok;
send(Receiver, Number, Count) ->
    Receiver ! Number,
    send(Receiver, Number + 1, Count).
