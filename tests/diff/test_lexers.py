"""The second lexers, which vouch for files that their grammars cannot parse."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hostlib.diff.verdict.lexing import LexedText, lexer_for

# A `·` parts two tokens. A last token that ends in a line break is all that the lexer gave up on.
TOKENS = [
    ("c", "a+++b->c", "a·++·+·b·->·c"),
    ("c", "0xe+1 1'000 u8'a' L\"b\\\" c\"_d", "0xe+1·1'000·u8'a'·L\"b\\\" c\"_d"),
    ("cpp", 'R"x(a )" b)x" c', 'R"x(a )" b)x"·c'),
    ("c", "a // b \\\nc\nd /* ' */ e", "a·d·e"),
    ("c", "#error don't  go\na", "#·error·don·'t  go·a"),
    ("c", "a \\\n b", "a·b"),
    ("c", "a\\\nb c", "a·\\\nb c\n"),
    ("c", "a /* b *\\\n/ c */ d", "a·/* b *\\\n/ c */ d\n"),
    ("c", "a // b ??/\nc", "a·// b ??/\nc\n"),
    ("bash", "a#b $# 'c  d'e # f", "a#b·$#·'c  d'e"),
    ("bash", 'a "$(b "c  d" | e \')\')" f', 'a·"$(b "c  d" | e \')\')"·f'),
    ("bash", "a <<-'B' | c\n  ' d\n\tB\ne", "a·<<-'B' | c\n  ' d\n\tB·e"),
    ("bash", "[[ a =~ (b  #c) ]]", "[[·a·=~ (b  #c) ]]\n"),
    ("bash", 'a "$(case b in c) "d  e";; esac)"', 'a·"$(case b in c) "d  e";; esac)"\n'),
    ("bash", "a <<B <<C\nB\nC", "a·<<B <<C\nB\nC\n"),
    ("sql", "a('b  c', $d$ ' $d$) -- e", "a·(·'b  c'·,·$d$ ' $d$·)"),
    ("sql", "a --b  c\nd", "a·--b  c·d"),
    ("sql", "a 'b\\'  c' d", "a·'b\\'  c' d\n"),
    ("sql", "a /* /* */ b */ c", "a·/* /* */ b */ c\n"),
    ("css", "a :b, c{d:url(e  f) '/* '}", "a·:b·,·c·{·d:·url(e  f·)·'/* '·}"),
    ("json", '{"a  \\"": /* b */ -1}', '{·"a  \\""·:·-1·}'),
]


def lexed(language, text):
    return LexedText(text.encode() + b"\n", lexer_for(language))


@pytest.mark.parametrize(("language", "text", "tokens"), TOKENS)
def test_tokens_are_read_as_the_language_does_or_not_at_all(language, text, tokens):
    assert [each.decode() for each in lexed(language, text).spellings()] == tokens.split("·")


def test_a_directive_runs_from_the_start_of_a_line_to_its_end():
    assert lexed("c", "a # b\n/* c */ # d \\\n e /*\n*/ f\ng").directives == [range(3, 7)]


@given(
    st.sampled_from(["c", "bash", "sql", "css", "json"]),
    st.text("a1R \t\n\r\f\\'\"`$#/*-<(){}[]:;?=~", max_size=40),
)
def test_only_blanks_lie_outside_tokens_and_comments(language, text):
    found = lexed(language, text)
    edges = [0, *(at for span in sorted(found.tokens + found.comments) for at in span), None]
    outside = b"".join(
        found.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)
    )
    assert not outside.replace(b"\\\n", b"").strip()
    assert all(start < end for start, end in found.tokens)
