"""Rules 2 and 3: which whitespace, and which text that no leaf holds, is a change."""

import pytest

from tests.support import checked_diff, describe

# Text that lies in no leaf of the grammar's tree.
HIDDEN_TEXT = [
    ("css", "a{b:10px}", "a{b:20px}"),
    ("css", "a{b:1.5em}", "a{b:2.5em}"),
    ("css", "a{b:#fff}", "a{b:#000}"),
    ("rust", "// a\n", "// b\n"),
    ("rust", "/* a */", "/* b */"),
    ("rust", 'const A: &str = r" a";', 'const A: &str = r"a";'),
    ("rust", "macro_rules! m { ($($a:tt),*) => {} }", "macro_rules! m { ($($a:tt);*) => {} }"),
    ("python", r'"a\n"', r'"b\n"'),
    ("python", 'f"{x:>10}"', 'f"{x:>20}"'),
    ("lua", r'x = "a\n"', r'x = "b\n"'),
    ("r", r'"a\n"', r'"b\n"'),
    ("r", "1L", "2L"),
    ("r", "1i", "2i"),
    ("yaml", 'a: "x"', 'a: "y"'),
    ("yaml", "a: 'x'", "a: 'y'"),
    ("yaml", "a: |\n  x\n", "a: |\n  y\n"),
    ("toml", 'a="x"', 'a="y"'),
    ("toml", '"a"=1', '"b"=1'),
    ("markdown", "a, b", "c, d"),
    ("markdown", "```\na, b\n```", "```\nc, d\n```"),
    ("markdown", "    a, b", "    c, d"),
    ("markdown", "|a, b|\n|-|\n", "|c, d|\n|-|\n"),
    ("markdown", "<div>a</div>", "<div>b</div>"),
    ("markdown", "[a]: http://x", "[a]: http://y"),
    ("markdown", "[a]: x", "[b]: x"),
    ("markdown", "```py a\n```", "```py b\n```"),
    ("markdown", "```c++\n```", "```d++\n```"),
    ("csharp", 'var s = $"{a:N2}";', 'var s = $"{a:N3}";'),
    ("csharp", "/// a\nclass A {}", "/// b\nclass A {}"),
    ("scala", "// a", "// b"),
    ("scala", "/* a */", "/* b */"),
    ("scala", 'val v = s"a $x"', 'val v = s"b $x"'),
    ("scala", r'val v = "a\n"', r'val v = "b\n"'),
    ("scala", "object A:\n  val a = 1\nend A", "object A:\n  val a = 1\nend B"),
    ("kotlin", "val c = 'a'", "val c = 'b'"),
    ("kotlin", "val c = a is B", "val c = a !is B"),
    ("kotlin", "val c: A = b", "val c: A? = b"),
    ("kotlin", "val c = 1u", "val c = 1uL"),
    ("zig", 'const a = "a";', 'const a = "b";'),
    ("zig", "const a = 'a';", "const a = 'b';"),
    ("zig", "const a = @min(1);", "const a = @max(1);"),
    ("bash", "cat <<A\nx $a\nA", "cat <<A\ny $a\nA"),
    ("bash", "cat - <<A\nx\nA", "cat <<A\nx\nA"),
    ("bash", r"echo a \ b", "echo a b"),
    ("sql", "select -1;", "select -2;"),
    ("sql", "select interval '1 day';", "select interval '2 day';"),
    ("sql", "create table t (a character varying);", "create table t (a varchar);"),
    ("html", "<!DOCTYPE html>", "<!DOCTYPE foo>"),
    ("swift", '#warning("a")', '#warning("b")'),
    ("swift", "func f() throws(A) {}", "func f() throws(B) {}"),
    ("elixir", '["a b": 1]', '["a c": 1]'),
]

MEANINGFUL_WHITESPACE = [
    ("python", r'"\n \n"', r'"\n\n"'),
    ("python", 'f"{x=}"', 'f"{x = }"'),
    ("python", 'f"{x+y=!r:>9}"', 'f"{x + y=!r:>9}"'),
    ("python", 'f"{x: >9}"', 'f"{x:>9}"'),
    ("python", 'def f():\n  """a\n  b"""', 'def f():\n    """a\n    b"""'),
    ("python", "# a b", "# a\rb"),
    ("yaml", 'a: " "', 'a: "  "'),
    ("yaml", "a: b c", "a: b  c"),
    ("yaml", "a: b\n  c", "a: b\n\n  c"),
    ("yaml", "a: |+\n  x\n\nb: 1", "a: |+\n  x\nb: 1"),
    ("yaml", "a: |+\n  x\n\n", "a: |+\n  x\n"),
    ("yaml", "a: |\n  x\n  y", "a: |\n  x\n    y"),
    ("yaml", "a: |\n  x\nb: 1", "a: |\n  x \nb: 1"),
    ("yaml", "a: |\n  x\n     \nb: 1", "a: |\n  x\nb: 1"),
    ("yaml", "a: |2\n    x", "a: |2\n  x"),
    ("yaml", "k:\n  a: |2\n      x", "k:\n    a: |2\n      x"),
    ("toml", 'a=" "', 'a="  "'),
    ("zig", 'const a = " ";', 'const a = "  ";'),
    ("zig", "const a =\n\\\\ x\n;", "const a =\n\\\\x\n;"),
    ("scala", 'val v = s"$x $y"', 'val v = s"$x$y"'),
    ("scala", "val c = ' '", "val c = '\t'"),
    ("kotlin", 'val v = "${x} ${y}"', 'val v = "${x}${y}"'),
    ("kotlin", "val c = ' '", "val c = '\t'"),
    ("bash", 'echo "a\nb"', 'echo "a\n\nb"'),
    ("bash", 'echo "$a $b"', 'echo "$a$b"'),
    ("bash", 'echo "$(a) $(b)"', 'echo "$(a)$(b)"'),
    ("bash", 'echo "$(a) $(b)"', 'echo "$(a)  $(b)"'),
    ("bash", "cat <<A\n  a\nA", "cat <<A\na\nA"),
    ("bash", '[ a = "b" ]', '[ a = "b"]'),
    ("bash", '[ "$a" = "b" ]', '[ "$a"="b" ]'),
    ("bash", '[ -n "$a" ]', '[ -n"$a" ]'),
    ("bash", "cat <<A\n\nA", "cat <<A\nA"),
    ("bash", "echo a \\\nb", "echo a\\\nb"),
    ("php", "<?php $a = <<<A\n  x\n  A;", "<?php $a = <<<A\n  x\nA;"),
    ("php", "<?php $a = <<<A\nx\n\ny\nA;", "<?php $a = <<<A\nx\ny\nA;"),
    ("php", "<?php a(); ?> x", "<?php a(); ?>x"),
    ("php", "<?php a(); ?> <?php b();", "<?php a(); ?><?php b();"),
    ("php", "<?php a(); ?>\n", "<?php a(); ?>\n\n"),
    ("php", "<?php a();", "\n<?php a();"),
    ("html", "<pre>  a</pre>", "<pre>a</pre>"),
    ("html", "<pre><b>a  b</b></pre>", "<pre><b>a b</b></pre>"),
    ("html", "<textarea>  a</textarea>", "<textarea>a</textarea>"),
    ("html", "<b>a</b> <i>b</i>", "<b>a</b><i>b</i>"),
    ("html", "<p>a <b>b</b></p>", "<p>a<b>b</b></p>"),
    ("html", '<a title="a b"></a>', '<a title="a  b"></a>'),
    ("html", "<script>a = `\n b`</script>", "<script> a = `\n  b`</script>"),
    ("css", "@media a and (b:1){}", "@media a and(b:1){}"),
    ("css", "a{b:calc(1px - 2px)}", "a{b:calc(1px -2px)}"),
    ("haskell", "a = f$g", "a = f $g"),
    ("make", "a = $(b) $(c)", "a = $(b)$(c)"),
    ("make", "a:\n\techo $(b) $(c)", "a:\n\techo $(b)$(c)"),
    ("dart", 'var a = "$x $y";', 'var a = "$x$y";'),
    ("perl", 'print "$x $y";', 'print "$x$y";'),
    ("hcl", 'a = "${x} ${y}"', 'a = "${x}${y}"'),
    ("dockerfile", 'ENV a="$x $y"', 'ENV a="$x$y"'),
    ("powershell", 'echo "$x $y"', 'echo "$x$y"'),
    ("groovy", 'a = "$x $y"', 'a = "$x$y"'),
    ("cmake", 'set(a "${x} ${y}")', 'set(a "${x}${y}")'),
    ("proto", 'option a = " ";', 'option a = "";'),
    ("xml", '<a b=" "/>', '<a b=""/>'),
    ("solidity", 'contract A { string a = " "; }', 'contract A { string a = ""; }'),
    ("r", r'"\n \n"', r'"\n\n"'),
    ("lua", r'a = "\n \n"', r'a = "\n\n"'),
    ("swift", 'let a = """\n\\(a)\n\n"""', 'let a = """\n\\(a)\n"""'),
    ("markdown", "a b", "ab"),
    ("markdown", "a\nb", "a  \nb"),
    ("markdown", "a\nb", "a\n\nb"),
    ("markdown", "`a b`", "`a  b`"),
    ("markdown", "```\na\n b\n```", "```\na\nb\n```"),
    ("markdown", "```\n a\n```", "```\na\n```"),
    ("markdown", "a", "    a"),
    ("javascript", "`a ${b}`", "`a  ${b}`"),
    ("javascript", "/a b/", "/a  b/"),
    ("jsx", "<p>a <b/></p>", "<p>a<b/></p>"),
    ("jsx", "<p>a\n&amp;</p>", "<p>a&amp;</p>"),
    ("c", "#define F(x) x", "#define F (x) x"),
    ("c", '#define F "a b"', '#define F "a  b"'),
    ("c", "#define F a + +b", "#define F a ++b"),
    ("c", "#define F\nint a;", "#define F int a;"),
    ("ruby", "a = <<A\n x\nA", "a = <<A\nx\nA"),
    ("ruby", "%w[a b]", "%w[ab]"),
    ("java", 'class A { String a = """\n a\n"""; }', 'class A { String a = """\na\n"""; }'),
    ("csharp", 'var a = """\n a\n""";', 'var a = """\na\n""";'),
    ("csharp", 'var s = $@"a\n  b";', 'var s = $@"a\nb";'),
    ("elixir", '"a\n  b"', '"a\nb"'),
    ("csharp", 'var s = $"{a: N}";', 'var s = $"{a:N}";'),
    ("sql", "select 'a b';", "select 'a  b';"),
    ("sql", 'select "a b";', 'select "a  b";'),
    ("elixir", '["a b": 1]', '["a  b": 1]'),
    ("elixir", '[" ": 1]', '["  ": 1]'),
    ("css", "a{b:calc(var(--a) + var(--b))}", "a{b:calc(var(--a)+var(--b))}"),
    ("kotlin", "fun f() {\na\n-b\n}", "fun f() {\na -b\n}"),
    ("swift", "let a = b - c", "let a = b -c"),
    ("bash", "a `b` `c`", "a `b``c`"),
    ("bash", "{ a; }", "{a; }"),
    ("bash", 'a $"b"', 'a $ "b"'),
    ("bash", "#!/bin/sh\na", "\n#!/bin/sh\na"),
    ("r", "a %in% b", "a %in % b"),
    ("json", '" "', '""'),
    ("go", "package a\nvar a = ` `", "package a\nvar a = ``"),
]

# The same tokens in another shape: the node that changed parent is a move.
RESHAPED = [
    ("python", "if a:\n  b\n  c", "if a:\n  b\nc", "c"),
    ("python", "if a:\n  b\nc", "if a:\n  b\n  c", "c"),
    ("python", "if a:\n  if b:\n    c\n  d", "if a:\n  if b:\n    c\nd", "d"),
    ("python", "if a:\n if b:\n  c\n else:\n  d", "if a:\n if b:\n  c\nelse:\n  d", "else:"),
    ("yaml", "a:\n  b: 1", "a:\nb: 1", "b: 1"),
    ("yaml", "- a:\n  b: 1", "- a:\n    b: 1", "b: 1"),
    ("markdown", "- a\n\nb", "- a\n\n  b", "b"),
    ("css", "a .b{}", "a.b{}", ".b"),
    ("javascript", "function f() { return a }", "function f() { return\na }", "a"),
    ("ruby", "f -1", "f - 1", "-1"),
    ("bash", "echo $a $b", "echo $a$b", "$b"),
    ("bash", "a b", "a\nb", "b"),
    ("haskell", "a = A.b", "a = A . b", ".b"),
    ("go", "package a\nfunc f() {\nreturn a\n}", "package a\nfunc f() {\nreturn\na\n}", "a"),
]

LINE_COMMENTS = {
    "python": "# a\nb",
    "go": "// a\npackage b",
    "rust": "/// a\nfn b() {}",
    "java": "// a\nclass B {}",
    "c": "// a\nint b;",
    "cpp": "// a\nint b;",
    "ruby": "# a\nb",
    "kotlin": "// a\nval b = 1",
    "scala": "// a\nval b = 1",
    "bash": "# a\nb",
    "swift": "// a\nlet b = 1",
    "zig": "// a\nconst b = 1;",
    "elixir": "# a\nb",
    "r": "# a\nb",
    "sql": "-- a\nselect 1;",
}

LAYOUT = [
    *(
        (name, text, text.replace("\n", "\r\n"))
        for name, text in LINE_COMMENTS.items()
        if name != "bash"
    ),
    *((name, text, text.replace("\n", "  \n\n")) for name, text in LINE_COMMENTS.items()),
    ("python", '"""a\nb"""', '"""a\r\nb"""'),
    ("python", "a = b + c", "a = b + \\\n  c"),
    ("python", 'f"{a+b} {c==d}"', 'f"{a + b} {c == d}"'),
    ("python", "if a:\n  b\n  # c\nd", "if a:\n  b\n# c\nd"),
    ("python", "if a: b", "if a:\n  b"),
    ("rust", "/// a\nfn b() {}", "  /// a\n\nfn b() {}"),
    ("c", "#define A (1+2) // c", "#define A   ( 1 + 2 )   // c  \r\n"),
    ("c", "#define A 1", "#  define A 1"),
    ("c", "#if A\nint a;\n#endif", "#  if A\n\n\nint a;\n#  endif"),
    ("cpp", "#pragma once\nint a = 1 + 2;", "#pragma  once \nint a = 1 + \\\n 2;"),
    ("c", "/* a b\n c */", "/* a\n   b c */"),
    ("ruby", "a = b + c", "a = b + \\\n  c"),
    ("bash", "a b", "a \\\n  b"),
    ("bash", "cat <<A\nx\nA", "cat << A\nx\nA"),
    ("bash", 'a "$(b|c)"', 'a "$(b | c)"'),
    ("jsx", "<p>a b</p>", "<p>\n  a\n  b\n</p>"),
    ("html", "<div><p>a b</p></div>", "<div>\n  <p>\n    a\n    b\n  </p>\n</div>"),
    ("html", "<p><b>a</b> <i>b</i></p>", "<p>\n  <b>a</b>\n  <i>b</i>\n</p>"),
    ("html", "<style>\na {\n b: c;\n}\n</style>", "<style>\n  a {\n   b: c;\n  }\n  </style>"),
    ("yaml", "a: b\n  c", "a: b\n      c"),
    ("yaml", "a: b c", "a: b\n  c"),
    ("yaml", "a: |\n  x\n   y\nb: 1", "a: |\n    x\n     y\n\nb: 1"),
    ("yaml", "a: >\n  x y\n", "a: >\n  x\n  y\n"),
    ("yaml", "a:\n- b", "a:\n  - b"),
    ("css", "a{b:calc(var(--a)*var(--b))}", "a { b: calc(var(--a) * var(--b)) }"),
    ("kotlin", "val a = b+c", "val a = b +\n c"),
    ("swift", "let a = b+c", "let a = b\n + c"),
    ("elixir", "[a: 1]", "[a:    1]"),
    ("markdown", "- a\n  b", "-   a\n    b"),
    ("markdown", "a b c\nd", "a\nb c d"),
    ("markdown", "|a|b|\n|-|-|\n|c|d|", "| a | b |\n| - | - |\n| c | d |"),
    ("markdown", "- a\n  ```\n  b\n   c\n  ```", "-   a\n    ```\n    b\n     c\n    ```"),
    ("zig", "const a =\n\\\\x\n\\\\y\n;", "const a =\n    \\\\x\n    \\\\y\n;"),
    ("swift", 'let a = """\n x\n  \\(y)\n """', 'let a = """\n   x\n    \\(y)\n   """'),
    ("java", 'class A { String a = """\n a\n """; }', 'class A { String a = """\n   a\n   """; }'),
    ("elixir", '"""\n a\n """', '"""\n   a\n   """'),
    ("bash", "case a in add|sub) ;; esac", "case a in add | sub) ;; esac"),
    ("html", "<pre a b> x</pre>", "<pre\n  a\n  b\n> x</pre>"),
]


@pytest.mark.parametrize(("language", "before", "after"), HIDDEN_TEXT + MEANINGFUL_WHITESPACE)
def test_is_a_change_both_ways(language, before, after):
    assert checked_diff(language, before, after).changed
    assert checked_diff(language, after, before).changed


@pytest.mark.parametrize(("language", "before", "after", "moved"), RESHAPED)
def test_a_new_parent_with_no_new_token_is_a_move(language, before, after, moved):
    assert describe(checked_diff(language, before, after)) == [">" + moved]
    assert {change.kind for change in checked_diff(language, after, before).changes} == {"move"}


@pytest.mark.parametrize(("language", "before", "after"), LAYOUT)
def test_is_layout(language, before, after):
    diff = checked_diff(language, before, after)
    assert describe(diff) == []
    assert diff.formatting_only


def test_a_tab_makes_a_recipe():
    assert checked_diff("make", "a:\n\tb = 1\n", "a:\nb = 1\n").changed


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("if a:\n  x(1)\n  y()", "while b:\n  x(2)\ny()"),
        ("for a in b:\n  x()\n  y()", "for c in d.e(f, g):\n  x()\n  z()\ny()"),
        ("if a:\n  x()\ny()", "if a:\n  x()\n  if b:\n    y()"),
        ("if a:\n  x()\n  # c\n  y()", "if a:\n  x()\n  # d\ny()"),
    ],
)
def test_other_edits_do_not_hide_an_indent(before, after):
    assert ">y()" in describe(checked_diff("python", before, after))


def test_a_marker_that_shifts_in_a_rewrap_is_reported():
    assert describe(checked_diff("markdown", "> a b\n> c", "> a\n> b c")) == ["+>", "->"]
    assert describe(checked_diff("go", "// aa bb\n// cc", "// aa\n// bb cc")) == ["+//", "-//"]


def test_the_case_of_a_keyword_is_reported():
    assert describe(checked_diff("sql", "select 1;", "SELECT 1;")) == ["select -> SELECT"]
