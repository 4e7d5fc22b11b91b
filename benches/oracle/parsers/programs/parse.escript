#!/usr/bin/env escript
%% The tokens of Erlang's scanner: a parse would need each file's headers and macros.
main(_) ->
    case io:get_line("") of
        eof -> ok;
        Line ->
            io:format("~s~n", [try digest(string:trim(Line)) catch _:_ -> "!" end]),
            main([])
    end.

digest(Path) ->
    {ok, Bytes} = file:read_file(Path),
    Encoding = case epp:read_encoding(Path) of none -> utf8; Named -> Named end,
    {ok, Tokens, _} = erl_scan:string(unicode:characters_to_list(Bytes, Encoding)),
    Plain = [setelement(2, Token, 0) || Token <- Tokens],
    binary:encode_hex(erlang:md5(term_to_binary(Plain))).
