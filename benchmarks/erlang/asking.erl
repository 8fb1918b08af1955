%% One gen_server call at a time, each with a deadline.
-module(asking).
-behaviour(gen_server).
-export([ask/1, init/1, handle_call/3, handle_cast/2]).

ask(Count) ->
    {ok, Server} = gen_server:start_link(?MODULE, [], []),
    Sum = bench:sum_below(Count + 1),
    bench:per_second(Count, fun() -> Sum = ask(Server, 0, Count, 0) end).

ask(_, Count, Count, Sum) -> Sum;
ask(Server, Number, Count, Sum) ->
    ask(Server, Number + 1, Count, Sum + gen_server:call(Server, Number, 5000)).

init([]) -> {ok, stateless}.

handle_call(Number, _From, State) -> {reply, Number + 1, State}.

handle_cast(Request, State) -> {stop, {unexpected, Request}, State}.
