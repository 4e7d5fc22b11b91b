"""Changes that a review tells once."""

import hostlib
from tests.support import own_schema, sides


def reviewed(**files):
    """A file is `name_ext=(before, after)`, or one text with each edit written `«old¦new»`."""
    changes = [
        hostlib.FileChange(
            name.replace("_", "."), *(sides(text) if isinstance(text, str) else text)
        )
        for name, text in files.items()
    ]
    review = hostlib.review_diff(files=changes, jobs=0)
    own_schema("review.diff.response").validate(review.to_dict())
    for index, group in enumerate(review.groups):
        files = [f for f in review.files if f.path in group.paths]
        if all(file.structural_diff.mode == "structural" for file in files):
            assert group.count == sum(note.group == index for f in files for note in f.notes)
    return review


MECHANICAL = {
    f"m{n}_py": f"# Copyright «2024¦2025»\nrun(verbose=«True¦False»)\nx = {n}\n" for n in range(4)
}
QUOTES, COMMAS, SEMICOLONS = "Quote style", "Optional trailing commas", "Optional semicolons"
PARENTHESES, NUMBERS = "Redundant parentheses", "Spelling of numbers"
STYLE = [
    ("a.py", QUOTES, r"""x = «'it\'s'¦"it's"» + «b''¦B""» + «r'\d'¦r"\d"» + «f'{a}'¦f"{a}"»"""),
    ("a.py", QUOTES, "def f():\n    «'''¦\"\"\"»One.\n\n    Two.«'''¦\"\"\"»"),
    ("a.py", COMMAS, "f(«¦\n    »a, (b, c«¦,»), d[e, g«,¦»]«¦,\n»)"),
    ("a.py", SEMICOLONS, "a = 1«;¦»  # One."),
    (
        "a.py",
        PARENTHESES,
        "if «¦(\n    »a «\\\n  ¦\n    »or b or c«¦\n)»:\n    return «(¦»a, b«)¦»",
    ),
    ("a.py", PARENTHESES, "class A«()¦»:\n    x = «(¦»a and b«)¦» or c"),
    ("a.py", NUMBERS, "x = «0Xff + 1. + .5¦0xFF + 1.0 + 0.5»"),
    ("a.js", QUOTES, """«'use strict'¦"use strict"»; x = {«'a'¦a»: <b c=«'\\'¦"\\"»/>}"""),
    ("a.js", SEMICOLONS, "a«;¦» // b\nif (c) { return«;¦» }\nclass A { d = 1«;¦»\n e() {} }"),
    ("a.js", PARENTHESES, "f(«x¦(x)» => { return «¦(\n»a && b«¦\n)» }, new A«¦()»)"),
    ("a.ts", COMMAS, "import { a«¦,» } from 'b'\ntype C = import('d').E"),
    ("a.js", QUOTES, r"""«'it\'s'¦"it's"»; a"""),
    ("a.ts", COMMAS, "import { A } from 'b'\nadd(1«¦,»)\nimport('c').then(d«¦,»)"),
    ("a.js", PARENTHESES, "import { A } from 'b'\nadd(«¦(»c«¦)»)"),
    ("a.ts", COMMAS, "f = <T«¦,»>(a: T) => a"),
    (
        "a.tsx",
        COMMAS,
        "f = <T, U«¦,»>(a: T«¦,») => <V extends W«¦,»>() => a\nfunction g<T«¦,»>() {}",
    ),
    ("a.mts", COMMAS, "class A<T«¦,»> { b = [1«¦,»] }"),
    ("a.php", COMMAS, "<?php empty($a) && f($b«¦,»); empty(g($c«¦,»));"),
    ("A.cs", COMMAS, "class A { int[] b = { 1«¦,» }; D d = new D { { 1, 2 }«¦,» }; }"),
    ("a.ts", PARENTHESES, "f(async «(x)¦x» => 1)"),
    ("a.ts", COMMAS, "enum A { b«¦,» }\nfunction f<T«¦,»>(a: T«¦,») {}"),
    ("a.ts", "Separators in types", "type A =«¦\n  |» B«¦\n » | C"),
    ("a.rs", COMMAS, "fn f(a: A«¦,») { match (a, b«,¦») { c => {}«,¦» d => S { e«¦,» }«¦,» } }"),
    ("a.rs", "Redundant braces", "fn f() { g(|a| «¦{ »a + 1«¦ }») }"),
    ("a.go", COMMAS, "package a\nvar b = T{«¦\n»1«¦,\n»}"),
    ("a.rb", QUOTES, r"""x = «'it\'s #1'¦"it's #1"»"""),
    ("a.php", QUOTES, r"""<?php f(«'a\\b'¦"a\\b"»);"""),
    ("a.php", COMMAS, "<?php f([1«¦,»]«¦,»);"),
    ("A.java", COMMAS, "enum A { B«¦,» }"),
    ("a.c", COMMAS, "int a[] = {1«¦,»};"),
    ("a.lua", QUOTES, """f(«'a'¦"a"»)"""),
    ("a.css", SEMICOLONS, "a { b: c«¦;» }"),
    ("a.css", NUMBERS, "a { b: «.50¦0.5»em }"),
    ("a.scss", QUOTES, """a { b: «'c'¦"c"»; }"""),
    ("a.yml", QUOTES, """a: «'it''s'¦"it's"»\n«"b"¦b»: [«'c d'¦c d»]"""),
    ("a.toml", QUOTES, r"""a = «'b\c'¦"b\\c"»"""),
    ("a.html", QUOTES, """<p id=«'a'¦"a"»></p><script>f(«'b'¦"b"»)</script>"""),
    ("a.html", "Slashes in void tags", '<img src="a"«¦ /»>'),
    ("a.vue", SEMICOLONS, "<script>\nf()«¦;»\n</script>"),
    ("a.py", "Comments rewrapped", "# One two«¦\n#» three four«\n#¦» five six.\na"),
    ("a.js", "Comments rewrapped", "/**\n * One two«¦\n *» three four.\n */\na"),
    ("a.py", "Spacing in comments", "a  #«¦ »One two three four."),
]
