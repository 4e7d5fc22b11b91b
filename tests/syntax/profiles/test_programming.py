"""The profiles whose oracles are in `benches/oracle/parsers/programming.py`."""

import os
import sys
from pathlib import Path

import pytest

import hostlib
from tests.support import checked_diff, describe, run_hostlib

TOOLS = Path(os.environ.get("ORACLE_TOOLS") or Path(sys.prefix, "oracle")).absolute()

# For each oracle: a text, the same laid out otherwise, another meaning, and an invalid text.
TEXTS = {
    "objc": (
        "#import <A/B.h>\nint a = - -b;\n",
        "#import<A/B.h> // c\nint a=- -b;",
        "#import <A/B.h>\nint a = --b;\n",
        "/* a\n",
    ),
    "perl": ("f(<<A);\n b\nA\n", "# c\nf( <<A );\n b\nA\n", "f(<<A);\nb\nA\n", "f(1));\n"),
    "powershell": ("a -b 'c'\n", "<# d #>\na `\n  -b 'c'", "a - b 'c'\n", "if ($a) b\n"),
    "ocaml": (
        'let a = b ** "c d"',
        '(** D *)\nlet a =\n  b**"c d"',
        'let a = b ** "c  d"',
        "let a = b * * c",
    ),
    "ocaml_interface": ("val a : b c", "val a:\n  b c\n(** D *)", "val a : bc", "let a = 1"),
    "clojure": ("#(a `b# ~@c)", "; d\n#(a,\n  `b# ~@c)", "#(a `b# ~ @c)", "# (a)"),
    "erlang": ("f() -> X#r.a.", "% b\nf()->\n  X #r.a.\n", "f() -> X#r. a.", 'f() -> "a.'),
    "julia": ("a = [b - c]", "#= d =#\na=[b-c]", "a = [b -c]", "f (a)"),
    "solidity": (
        "contract A { uint a = b ** c; }",
        "/// D\ncontract A {\n  uint a=b**c;\n}",
        "contract A { uint a = b * c; }",
        "contract A { uint a = b * * c; }",
    ),
    "latex": ("\\a b c\n", "% d\n\\a  b\n  c", "\\a b%\nc\n", "a\x7f"),
    "harn": (
        'let a = b - "${c}"',
        '// d\nlet a=b -\n  "${c}"',
        'let a = b\n- "${c}"',
        "let a = /* /* */ 1",
    ),
}

# A text that has 41 in a definition, and that definition's name.
SAMPLES = {
    "objc": (
        "@implementation A\n- (int)size:(int)b {\n  // A note here.\n  return 41;\n}\n@end\n",
        "A.size",
    ),
    "perl": ("sub size {\n  # A note here.\n  return 41;\n}\n", "size"),
    "powershell": ("function Get-Size {\n  # A note here.\n  return 41\n}\n", "Get-Size"),
    "ocaml": ("module A = struct\n  let size b =\n    (* A note here. *)\n    41\nend\n", "A.size"),
    "ocaml_interface": ("(* A note here. *)\nval size :\n  int [@@a 41]\n", "size"),
    "clojure": ("(defn ^:private size [b]\n  ;; A note here.\n  41)\n", "size"),
    "erlang": ("size(B) ->\n  %% A note here.\n  41.\n", "size"),
    "julia": ("function size(b::T)::Int where T\n  # A note here.\n  41\nend\n", "size"),
    "solidity": (
        "contract A {\n  function size() {\n    // A note here.\n    b = 41;\n  }\n}\n",
        "A.size",
    ),
    "latex": ("\\section{Size}\n% A note here.\nThere are\n  41 of them.\n", "Size"),
    "harn": ("pub fn size(b) {\n  // A note here.\n  return 41\n}\n", "size"),
}

LAYOUT = [
    ("objc", "void f() { [a b:1 c:@2]; }", "void f()\n{\n  [a b:1\n     c: @2];\n}"),
    ("perl", "if($a){f(1,$b+2)}", "if ($a) {\n  f( 1, $b + 2 )\n}"),
    ("perl", "use A qw(b c);", "use A qw(\n  b\n  c\n);"),
    ("powershell", "if($a){b 1|c}else{$d=1}", "if ($a)\n{\n  b 1 |\n    c\n}\nelse { $d = 1 }"),
    ("ocaml", "let f x=[1;x+2]", "let f x =\n  [ 1; x + 2 ]"),
    ("clojure", "(let[a 1](f a))", "(let [a 1]\n  (f a))"),
    ("erlang", "f(A)->{A,1}.", "f(A) ->\n    {A, 1}."),
    ("julia", "a=f(b,c+1;d=2)", "a = f(\n  b,\n  c + 1;\n  d = 2\n)"),
    ("solidity", "contract A{uint a=1;}", "contract A {\n  uint a = 1;\n}"),
    ("latex", "One two \\emph{three four}.", "One\ntwo  \\emph {three\n  four}."),
    ("harn", "let a=b.c(1,2)|>d", "let a = b\n  .c(\n    1, 2\n  )\n  |> d"),
]

HAZARDS = [
    ("objc", "#import <a b.h>", "#import <a  b.h>"),
    ("objc", '#import "a"\nid a = @"b c";', '#import "a"\nid a = @"b  c";'),
    ("objc", "a = b + c;", "a = b\n+ c;"),
    ("perl", "$a{time};", "$a{time\n};"),
    ("perl", "print $a -1;", "print $a - 1;"),
    ("perl", "print A (1);", "print A(1);"),
    ("perl", "$a\n  =f();", "$a\n=f();"),
    ("perl", "print <<A;\n b\nA\n", "print <<A;\nb\nA\n"),
    ("perl", "print <<A;\nb\nA\n", "print <<A;\nb\nA \n"),
    ("perl", "f(<<A, <<B);\nB\nA\nc d\nB\n", "f(<<A, <<B);\nB\nA\nc  d\nB\n"),
    ("perl", "1;\n__DATA__\na\n", "1;\r\n__DATA__\r\na\r\n"),
    ("perl", "use A qw(b c);", "use A qw(bc);"),
    ("perl", "1;\n", '# line 5 "a"\n1;\n'),
    ("powershell", "a `\n  b", "a ` \n  b"),
    ("powershell", "a b`\nc", "a b`\n c"),
    ("powershell", "a $b [0]", "a $b[0]"),
    ("powershell", "a {\n  b\n}", "a\n{\n  b\n}"),
    ("powershell", "a --% b c", "a --% b  c"),
    ("powershell", "a \u201cb c\u201d", "a \u201cb  c\u201d"),
    ("powershell", "a\n", "#Requires -Version 7\na\n"),
    ("powershell", "a b\n# SIG # Begin signature block\n", "a  b\n# SIG # Begin signature block\n"),
    ("ocaml", "let a = {|b c|}", "let a = {|b  c|}"),
    ("ocaml", "let a = f ~b:c", "let a = f ~b :c"),
    ("ocaml", "let a = 1\n", "let a = 1\n(* One (* two *)\n"),
    ("ocaml_interface", "val a : b\n\n(** C *)\nval d : e", "val a : b\n\n(** C *)\n\nval d : e"),
    ("clojure", '#"a b"', '#"a  b"'),
    ("clojure", "[\\( a]", "[\\(a]"),
    ("clojure", "`(~ @a)", "`(~@a)"),
    ("clojure", '{:a "b\nc"}\n', '{:a "b\r\nc"}\r\n'),
    ("erlang", "f(X) -> X#r.a.", "f(X) -> X#r. a."),
    ("erlang", "f() -> A = <<1>>.", "f() -> A =<<1>>."),
    ("erlang", "%% One.\nf() -> 1.", "%% coding: latin-1\nf() -> 1."),
    ("julia", "[a - b]", "[a -b]"),
    ("julia", "@m a - b", "@m a -b"),
    ("julia", '"Doc."\nf() = 1', '"Doc."\n\nf() = 1'),
    ("julia", "a = b + c", "a = b\n+ c"),
    ("solidity", 'string constant a = unicode"b c";', 'string constant a = unicode"b  c";'),
    (
        "solidity",
        "/// @param a One.\nfunction f(uint a) {}",
        "/// @param b One.\nfunction f(uint a) {}",
    ),
    ("solidity", "function f() { uint a; }", "function f() { /** One. */ uint a; }"),
    ("solidity", "// SPDX-License-Identifier: MIT\n", "// SPDX-License-Identifier: ISC\n"),
    ("latex", "a\nb", "a\n\nb"),
    ("latex", "a%\nb", "a %\nb"),
    ("latex", "\\a{b}\nc", "\\a{b}%\nc"),
    ("latex", "\\verb+a %one+", "\\verb+a %two+"),
    ("latex", "\\code{a b}", "\\code{a  b}"),
    ("latex", "\\begin{code}\na\n\\end{code}", "\\begin{code}\n a\n\\end{code}"),
    ("latex", "\\obeylines a b", "\\obeylines a\nb"),
    ("latex", "% !TeX program = xelatex\na", "% !TeX program = lualatex\na"),
    ("harn", "let a = b - c", "let a = b\n- c"),
    ("harn", "fn f(a) {}", "fn f(a\n) {}"),
    ("harn", "/* One. */\nf()", "/* One /* two. */\nf()"),
]

# Valid text that only a mask lets parse, and a word in what is hidden or beside it.
MASKED = [
    ("objc", "typedef NS_ENUM(NSInteger, A) { B };", "NSInteger"),
    ("objc", "@interface A\n- (void)b API_AVAILABLE(ios(13.0));\n@end", "ios"),
    ("perl", "1 if blessed $a && one();", "one"),
    ("perl", 'print "$a->{b}->{one}";', "one"),
    ("powershell", "Get-Module one, two", "one"),
    ("powershell", "Import-Module $root/a.psd1", "root"),
    ("powershell", "$one = {}", "one"),
    ("powershell", "if ($one -lt 5KB) { b }", "one"),
    ("powershell", "[Diagnostics.CodeAnalysis.SuppressMessage('one', '')]\n$a = 1", "one"),
    ("latex", "\\verb|{one|", "one"),
    ("latex", "\\ifx\\documentclass\\one\\fi", "one"),
    ("latex", "\\newcolumntype{R}{>{$}one}", "one"),
]


@pytest.fixture
def language(request, monkeypatch):
    """The profile's name. harn's grammar is there only once the oracle's tools are installed."""
    if request.param == "harn":
        if not (TOOLS / "harn/grammars").is_dir():
            pytest.skip("harn's grammar is not built")
        monkeypatch.setenv("HOSTLIB_GRAMMARS", str(TOOLS / "harn/grammars"))
    return request.param


def each(names, rows):
    return pytest.mark.parametrize(f"language, {names}", rows, indirect=["language"])


each_sample = each("text, name", [(key, *row) for key, row in SAMPLES.items()])


@each_sample
def test_an_edit_is_one_replace_in_a_named_definition(language, text, name):
    after = text.replace("41", "42")
    assert describe(checked_diff(language, text, after)) == ["41 -> 42"]
    change = hostlib.FileChange("a", before=text, after=after)
    [file] = hostlib.review_diff(files=[change], language=language, jobs=0).files
    assert [note.definition for note in file.notes] == [name]


@each_sample
def test_a_reindent_crlf_and_a_reworded_comment_are_approved(language, text, name):
    assert checked_diff(language, text, text.replace("\n ", "\n\t ")).formatting_only
    assert checked_diff(language, text, text.replace("\n", "\r\n")).formatting_only
    reworded = checked_diff(language, text, text.replace("note", "remark"))
    assert reworded.classification == "comments_only"


@each("before, after", LAYOUT)
def test_layout_is_approved(language, before, after):
    assert checked_diff(language, before, after).formatting_only


@each("before, after", HAZARDS)
def test_a_hazard_is_not_approved(language, before, after):
    for sides in ((before, after), (after, before)):
        diff = hostlib.diff_text(*sides, language=language)
        assert (diff.changed, diff.classification) == (True, "changed")


@each("text, word", MASKED)
def test_masked_text_parses_and_is_compared(language, text, word):
    assert checked_diff(language, text, text.replace(word, "other")).classification == "changed"


@pytest.mark.parametrize("opener", ['"@{[', '"$a{', '"$a[[[1]], \n'])
def test_nested_perl_strings_do_not_crash(tmp_path, opener):
    (tmp_path / "a.pl").write_text(opener * 200)
    (tmp_path / "b.pl").write_text("1;\n")
    done = run_hostlib("diff", "--format=json", tmp_path / "a.pl", tmp_path / "b.pl")
    assert "nested brackets would crash" in done.stdout
