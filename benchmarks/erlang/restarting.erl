%% A supervised process crashes and comes back. The child is a bare linked process, the lightest
%% that a supervisor accepts.
-module(restarting).
-behaviour(supervisor).
-export([restart/1, init/1, start_child/1]).

%% A supervisor walks its list of recent restarts on each one, so more would measure that list.
-define(RESTARTS_EACH, 50).

restart(Size) ->
    logger:set_primary_config(level, none),
    %% The boot process traps exits, and each receive would scan those of all earlier supervisors.
    process_flag(trap_exit, false),
    Supervisors = Size div ?RESTARTS_EACH,
    Starts = Supervisors * (?RESTARTS_EACH + 1),
    bench:per_second(Supervisors * ?RESTARTS_EACH, fun() ->
        Starts = supervise(Supervisors, 0)
    end).

%% Counts the distinct instances that came up.
supervise(0, Starts) -> Starts;
supervise(Supervisors, Starts) ->
    {ok, Supervisor} = supervisor:start_link(?MODULE, self()),
    Instances = crash(?RESTARTS_EACH),
    ok = gen_server:stop(Supervisor),
    supervise(Supervisors - 1, Starts + length(lists:usort(Instances))).

crash(Times) ->
    receive
        {up, Child} when Times =:= 0 -> [Child];
        {up, Child} -> Child ! crash, [Child | crash(Times - 1)]
    end.

init(Judge) ->
    {ok, {#{strategy => one_for_one, intensity => ?RESTARTS_EACH, period => 3600},
          [#{id => child, start => {?MODULE, start_child, [Judge]}}]}}.

start_child(Judge) ->
    {ok, spawn_link(fun() ->
        Judge ! {up, self()},
        receive crash -> exit(crashed) end
    end)}.
