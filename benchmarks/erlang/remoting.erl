%% Two nodes on loopback. They agree on a port beforehand, so no epmd is started.
-module(remoting).
-export([run/2, client/2, start_summer/0]).

-define(SERVER, 'server@127.0.0.1').

run(Workload, Size) ->
    {ok, Probe} = gen_tcp:listen(0, [{ip, loopback}]),
    {ok, Port} = inet:port(Probe),
    ok = gen_tcp:close(Probe),
    Cookie = integer_to_list(rand:uniform(1 bsl 128)),
    Common = ["-pa", filename:dirname(code:which(?MODULE)), "-setcookie", Cookie,
              "-start_epmd", "false", "-erl_epmd_port", integer_to_list(Port),
              "-kernel", "inet_dist_use_interface", "{127,0,0,1}"],
    Server = start_node(server, Common),
    Client = start_node(client, ["-dist_listen", "false" | Common]),
    Figure = peer:call(Client, ?MODULE, client, [Workload, Size], infinity),
    [peer:stop(Node) || Node <- [Client, Server]],
    Figure.

start_node(Name, Args) ->
    {ok, Peer, _} = peer:start_link(#{name => Name, host => "127.0.0.1", longnames => true,
                                      connection => standard_io, args => Args}),
    Peer.

client(tell, Count) ->
    Summer = erpc:call(?SERVER, ?MODULE, start_summer, []),
    Sum = bench:sum_below(Count),
    bench:per_second(Count, fun() ->
        tell(Summer, 0, Count),
        Summer ! {total, self()},
        Sum = bench:collect(1)
    end);
client({ask, InFlight}, Count) ->
    Server = start_server(),
    Sum = bench:sum_below(Count + 1),
    bench:per_second(Count, fun() -> Sum = ask(Server, 0, Count, InFlight, queue:new(), 0) end);
client({latency, Percent}, Count) ->
    Server = start_server(),
    Times = [time_one(Server, Number) || Number <- lists:seq(1, Count)],
    lists:nth(Count * Percent div 100 + 1, lists:sort(Times)).

start_summer() -> spawn_opt(fun() -> sum(0) end, [{message_queue_data, off_heap}]).

sum(Sum) ->
    receive
        {reading, Sequence, _, _, _} -> sum(Sum + Sequence);
        {total, Asker} -> Asker ! Sum
    end.

tell(_, Count, Count) -> ok;
tell(Summer, Sequence, Count) ->
    Summer ! {reading, Sequence, Sequence rem 1000, Sequence rem 400 * 0.1, <<"Reykjavik">>},
    tell(Summer, Sequence + 1, Count).

start_server() ->
    {ok, Server} = erpc:call(?SERVER, gen_server, start, [asking, [], []]),
    Server.

ask(Server, Next, Count, Room, Waiting, Sum) when Next < Count, Room > 0 ->
    Request = gen_server:send_request(Server, Next),
    ask(Server, Next + 1, Count, Room - 1, queue:in(Request, Waiting), Sum);
ask(Server, Next, Count, Room, Waiting, Sum) ->
    case queue:out(Waiting) of
        {empty, _} -> Sum;
        {{value, Request}, Rest} ->
            {reply, Reply} = gen_server:receive_response(Request, 5000),
            ask(Server, Next, Count, Room + 1, Rest, Sum + Reply)
    end.

time_one(Server, Number) ->
    timer:sleep(2),
    {Microseconds, Reply} = timer:tc(gen_server, call, [Server, Number]),
    Reply = Number + 1,
    Microseconds.
