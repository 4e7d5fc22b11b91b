"""Deep nesting and long delimiters, in every grammar: a parser's scanner has 1,024 bytes of state.

A grammar that dies on one of these must be guarded, or parse it only in a worker.
"""

import multiprocessing
import os
import resource
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection

from benches.measure import print_table
from hostlib.errors import Fallback
from hostlib.process import NeedsWorker, become_worker
from hostlib.syntax.guards import check_process
from hostlib.syntax.languages import all_languages, resolve
from hostlib.syntax.parsing import Deadline, run_parser

_DEPTH = 1200
_PARSE_SECONDS = 0.05
# A parser that has not noticed its deadline by then never will.
_HANG_SECONDS = 10
#: What opens a level, a space, and what closes it. `_` is a space, and `⏎` a line break.
_LEVELS = r"""
( )    [ ]    { }    < >    f( )    {a: }    {"a": }    a{ }    a_=_{⏎ }⏎    (* *)    /* */
{- -}    #| |#    #= =#    /+ +/    <# #>    [[ ]]    {{ }}    {% %}    <% %>    <!-- -->
"${ }"    "#{ }"    "@{[ ]}"    "@{["}}". ]}"    "$( )"    "\( )"    "{ }"    "{$a[ ]}"
`${ }`    $( )    ${a:- }    $(( ))    f"{ }"    $"{ }"    s"${ }"    ''${ }''
"%{if_a} %{endif}"    qq{@{[ ]}}    %( )    %Q(#{ })    /#{ }/    ~s(#{ })    s/a/ /e
<a> </a>    <div> </div>    <x-y_z> </x-y>    <a>{ }</a>    <template> </template>
<svg> </svg>    {#if_a} {/if}    \begin{a} \end{a}    \a{ }    $\a{ }$    <<A⏎${ }⏎A⏎
<<A⏎#{ }⏎A⏎    <<A⏎$( )⏎A⏎    <<<A⏎{$a[ ]}⏎A⏎    <<A, ⏎A    <<~ABC+ ⏎ABC    <<A_ ⏎A    do_ _end
begin_ _end    if_a_then_ _end    if_a;_then_ ;fi    let_a_=_ _in_a    do_{ }
case_a_of_a->_ _    a_where_ _    a_match_{case_a=> }    fn_a->_ _end    function() _end
\a->_ _    if_(a)_ _    -_ _    >_ _    1._ _    *_ _    ?_ _    a:_ _    * *    [a]( )
![ ](a)    #if_a⏎ #endif⏎    a. _    ! _    a+ _    a:: _
"""
#: What starts a line, each of which is one space deeper than the last.
_BLOCKS = "a: -_a if_a: def_f(): a_=_do let_a_= object_A: a_match *_a ..a:: 1._a #a [a]"
#: Each `A` is made long.
_DELIMITERS = r"""<<A⏎b⏎A⏎ <<'A'⏎b⏎A⏎ <<A,<<A,<<A,<<A,<<A,<<A⏎b⏎A⏎ <<<A⏎b⏎A;⏎ $A$b$A$ R"A(b)A"
{A|b|A} <A>b</A> <A><A><A><A><A>b \begin{A}b\end{A} RUN_<<A⏎b⏎A⏎"""
_LENGTHS = (*range(165, 171), 199, *range(251, 258), *range(1008, 1026), 5000)
#: What a language needs before an expression, if `x = ` will not do.
_STARTS = {"php": "<?php $x = ", **dict.fromkeys(("csharp", "java"), "class A { var x = ")}


def _spelled(short: str) -> str:
    return short.replace("_", " ").replace("⏎", "\n")


def probes() -> Iterator[tuple[str, str]]:
    """A name and a text."""
    words = _LEVELS.split()
    for opening, closing in zip(words[::2], words[1::2], strict=True):
        yield opening, _spelled(opening * _DEPTH + "1" + closing * _DEPTH)
    for line in _BLOCKS.split():
        lines = [_spelled(line)] * 600 + ['f"{a}"']
        yield f"indented {line}", "\n".join(" " * n + each for n, each in enumerate(lines))
    for form in _DELIMITERS.split():
        yield from ((f"long {form}", _spelled(form).replace("A", "a" * n)) for n in _LENGTHS)


def _texts(language: str) -> list[tuple[str, bytes]]:
    own = _STARTS.get(language, "x = ")
    return [(name, f"{start}{text}\n".encode()) for name, text in probes() for start in ("", own)]


def _parse_from(language: str, texts: list[tuple[str, bytes]], first: int, to: Connection) -> None:
    become_worker()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    for index in range(first, len(texts)):
        to.send(index)
        with suppress(Fallback):
            run_parser(texts[index][1], resolve(language), Deadline(_PARSE_SECONDS))
    to.send(len(texts))


def _fatal(language: str) -> Iterator[tuple[str, bytes]]:
    """The probes that kill or hang a parser in spite of its guards."""
    texts, index = _texts(language), -1
    while (first := index + 1) < len(texts):
        ours, theirs = multiprocessing.Pipe(duplex=False)
        arguments = language, texts, first, theirs
        child = multiprocessing.get_context("fork").Process(target=_parse_from, args=arguments)
        child.start()
        theirs.close()
        index = first
        with suppress(EOFError):
            while ours.poll(_HANG_SECONDS):
                index = ours.recv()
        child.kill()
        child.join()
        yield from texts[index : index + 1]


def _is_kept_out(language: str, text: bytes) -> bool:
    try:
        check_process(text, resolve(language))
    except NeedsWorker:
        return True
    return False


def _rows() -> Iterator[tuple[str, str, str]]:
    for language in all_languages():
        if fatal := list(_fatal(language.name)):
            names = " ".join(f"`{name}`" for name in dict(fatal))
            is_safe = all(_is_kept_out(language.name, text) for _, text in fatal)
            yield language.name, names, "yes" if is_safe else "NO"


def run(_args: Namespace) -> None:
    title = f"Of {len(all_languages())} grammars, those that die on one of {len(_texts(''))} probes"
    print_table(title, ("Grammar", "Probes", "Only in a worker"), _rows())
