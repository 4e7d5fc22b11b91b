"""The profiles whose oracles are in `benches/oracle/parsers/settings.py`."""

import pytest

import hostlib
from tests.support import checked_diff, describe

# For each oracle: a text, the same laid out otherwise, another meaning, and an invalid text.
TEXTS = {
    "xml": ("<a><b>c</b></a>", "<a>\n  <b>c</b>\n</a>", "<a><b> c</b></a>", "< a/>"),
    "hcl": (
        'a = "${b} c"\nd = 1\n',
        'a="${ b } c" # e\n\nd = 1',
        'a = "${b}  c"\nd = 1\n',
        "a =\n1\n",
    ),
    "ini": ("[a]\nb = 1\nc = 2\n", "[a]\n\nb=1\nc=2", "[a]\nb = 1\n c = 2\n", "[a]\nb\n= 1\n"),
    "properties": ("a = b\n", "# c\n  a=b", "a = b \n", "a = \\u 0041\n"),
    "csv": ("a,b\n", "a,b\r\n\r\n", "a, b\n", '"a" ,b\n'),
    "tsv": ("a\tb\n", "a\tb", "a\t\tb\n", '"a" \tb\n'),
    "gomod": (
        "require a v1.0.0\n",
        "// b\nrequire  a v1.0.0",
        "require a v1.0.0 // indirect\n",
        "require a\nv1.0.0\n",
    ),
    "gosum": ("a v1 h1:b\n", "\na  v1 h1:b", "av 1 h1:b\n", "a v1\nh1:b\n"),
    "gitignore": ("a\n", "# b\n\na \r\n", " a\n", None),
    "gitattributes": (
        "*.a text -diff\n",
        "# b\n *.a\ttext  -diff",
        "*.a text\n-diff\n",
        "*.a text # b\n",
    ),
    "requirements": ("a>=1,<2\n", "# b\na >= 1, <2  # c", "a>=1\n", "a b\n"),
    "dotenv": ('A="b\nc"\n', '# d\n\nA="b\nc"', 'A="b\n\nc"\n', "A B=c\n"),
    "rst": ("a b\n", "a\nb\n\n", "a\n  b\n", None),
}

POM = "<project>\n  <a>\n    <b c='1' d='2'>e f</b>\n  </a>\n  <!-- Keep it. -->\n  <g/>\n</project>\n"
TOX = "[tox]\n# Keep it.\nenvlist = a, b\ndeps =\n    c>=1\n    d\nskip: yes\n"
GIT = '[remote "a"]\n\turl = b\n\tbare\n\tfetch = c\n'
HEREDOC = "a = [<<-E\n  b ${c}\n  # d\n  E\n]\n"
MODULE = "module aa\n\n// Keep it.\nrequire (\n\tbb v1.0.0\n\tcc v1.0.0 // indirect\n)\n"

# A language, a text, and one replacement in it.
APPROVED = [
    ("xml", POM, "\n  ", "\n\t"),
    ("xml", POM, "\n  <a>\n    ", "<a>"),
    ("xml", POM, " d='2'>", "\n       d = '2' >"),
    ("xml", POM, "<g/>", "<g />"),
    ("xml", POM, "Keep it.", "Leave it be."),
    ("xml", POM, "<g/>", "<!-- More of it. -->\n  <g/>"),
    ("xml", "<a><![CDATA[b\nc]]></a>\n", "\n", "\r\n"),
    ("xml", "<a>\n  <?b c d?>\n  <e/>\n</a>\n", "  <e", "<e"),
    ("xml", "<éa><![CDATA[]]></éa>", "<éa>", "<éa >"),
    ("xml", "<svg><text>a</text><g/></svg>", "<g/>", "\n<g/>\n"),
    (
        "xml",
        '<root>\n<data xml:space="preserve">\n<value>a</value>\n</data>\n</root>',
        "\n",
        "\n  ",
    ),
    ("hcl", 'a "b" {\nc=[1,2]\nde = f(g)\n}\n', "c=[1,2]", "  c  = [\n    1,\n    2\n  ]"),
    ("hcl", 'a = "${ b } %{ if c }d%{ endif }"\n', "{ ", "{"),
    ("hcl", "a = { b = 1, c = 2 }\n", "{ b = 1, c = 2 ", "{\n  b = 1,\n  c = 2\n"),
    ("hcl", "a = (b && c)\n", " &&", "\n  &&"),
    ("hcl", "a = [b ? c : d]\n", "? ", "?\n"),
    ("hcl", "a = provider::b::c(d)\n", "(d)", "( d )"),
    ("hcl", "a {}\n", "{}", "{\n}"),
    ("hcl", HEREDOC, "a = ", "a   = "),
    ("terraform", "a = 1 # Keep it.\n", "# Keep it.", "// Leave it be."),
    ("ini", TOX, "envlist = ", "\nenvlist="),
    ("ini", TOX, "    ", "\t"),
    ("ini", TOX, "skip: ", "skip : "),
    ("ini", TOX, "# Keep it.", "; Leave it be."),
    ("ini", TOX, "\n", "\r\n"),
    ("ini", GIT, "\t", "  "),
    ("ini", "[*.[ch]]\na[b]=c\n", "=", " = "),
    ("properties", "a=b\nc=d e\n", "c=", "! Keep it.\n\n  c = "),
    ("properties", "a=b\\\n  c\nd=e\n", "d=", "d = "),
    ("csv", 'a,é,"b,""c"\n1,,\n', "\n", "\r\n"),
    ("tsv", 'a\t"b\n', "\n", ""),
    ("gomod", MODULE, "\t", "    "),
    ("gomod", MODULE, "Keep it.", "Leave it be."),
    ("gomod", MODULE, "require (", "require("),
    ("gomod", "go 1.24\ngodebug a=1\nuse (\n\t.\n)\n", "go 1.24", "go  1.24\n"),
    ("gomod", "go 1.24\nrequire ()\nreplace aa => .\n", "go ", "go  "),
    ("gosum", "a v0.1.1-deprecated h1:b=\n", " ", "  "),
    ("gitignore", "# Keep it.\na b\n", "Keep it.\na b", "Leave it be.\n\na b  "),
    ("gitattributes", "*.a text -diff\n", " ", "\t "),
    ("codeowners", "# Keep it.\n/a @b @c\n", " @", "   @"),
    ("dotenv", "A='b'\nC=\n", "C", "\n# Keep it.\nC"),
    ("requirements", "a>=1,<2\n", ">=1,<2", " >= 1, < 2  # Keep it."),
    ("rst", "A\n=\n\nOne two *three* four.\n", "two ", "two\n"),
    ("rst", "- One two\n  three four\n- Five\n", "\n  three ", " three\n  "),
    ("rst", "One.\n\nTwo.\n", "\n\n", "\n\n\n"),
]

CHANGED = [
    ("xml", POM, "e f", "e  f"),
    ("xml", POM, "e f", "\n      e f\n    "),
    ("xml", POM, "e f", "e <!-- g --> f"),
    ("xml", POM, "'1'", "'1 '"),
    ("xml", POM, "' d", "'d"),
    ("xml", POM, "Keep it.", "Keep -- it."),
    ("xml", POM, "Keep it.", "suppress UnusedProperty"),
    ("xml", "<a> </a>", " ", "  "),
    ("xml", "<a>&lt; &gt;</a>", " ", "  "),
    ("xml", "<a><![CDATA[ b]]></a>", " ", "  "),
    ("xml", "<a><![CDATA[b]]>\n</a>", "\n", "\n  "),
    ("xml", "<a><b>c</b> <d>e</d></a>", " ", ""),
    ("xml", "<a><b/>\n<c/>d<e/></a>", "\n", "\n  "),
    ("xml", '<a xml:space="preserve">\n<b/></a>', "\n", "\n  "),
    ("xml", "<a><screen>\n<b/></screen></a>", "\n", "\n  "),
    ("xml", "<a>\n<SignatureValue/></a>", "\n", "\n  "),
    ("xml", "<svg><text><tspan/><tspan/></text></svg>", "/><t", "/> <t"),
    ("xml", '<A xmlns="a/xaml"><TextBlock><Run/><Run/></TextBlock></A>', "/><R", "/>\n<R"),
    ("xml", "<a><?b c d?></a>", "c d", "c  d"),
    ("xml", '<?xml version="1.0"?><a/>', "<?", "\n<?"),
    ("xml", '<?xml version="1.0" encoding="latin1"?><a/>', "<?", "\ufeff<?"),
    ("hcl", 'a = "${b} ${c}"\n', "} $", "}$"),
    ("hcl", 'a = "%{if b} c%{endif}"\n', " c", "c"),
    ("hcl", 'a = "${b} # c"\n', "# c", "# d"),
    ("hcl", 'a = "${~ b}"\n', "{~", "{ ~"),
    ("hcl", 'a " b" {}\n', '" b', '"b'),
    ("hcl", "a = b - c\n", " - ", "-"),
    ("hcl", "a = b + c\n", " +", "\n+"),
    ("hcl", "a = 1\nb = 2\n", "1\n", "1 "),
    ("hcl", "a = f({ b = c - 1 })\n", " -", "\n-"),
    ("hcl", "a = f({\n  b = 1\n  c = 2\n})\n", "1\n", "1"),
    ("hcl", "a { b = 1 }\n", "{ ", "{\n"),
    ("hcl", HEREDOC, "  b", "   b"),
    ("hcl", HEREDOC, "# d", "# e"),
    ("hcl", HEREDOC, "E\n]", "E]"),
    ("hcl", HEREDOC, "\n", "\r\n"),
    ("hcl", "a = <<E\nb\nE\n", "b\nE\n", "b\nE"),
    ("terraform", "# Keep it.\na = 1\n", "Keep it.", "tfsec:ignore:aws-s3"),
    ("ini", TOX, "a, b", "a,  b"),
    ("ini", TOX, "a, b", "a,\n    b"),
    ("ini", TOX, "a, b", "a, b ; Keep it."),
    ("ini", TOX, "c>=1", "c >= 1"),
    ("ini", TOX, "    d", "\n    d"),
    ("ini", TOX, "    d", "      d"),
    ("ini", TOX, "=\n    c", "= c"),
    ("ini", TOX, "skip", " skip"),
    ("ini", TOX, "[tox]", "[ tox]"),
    ("ini", TOX, "[tox]", "[tox] # Keep [it]"),
    ("ini", TOX, "[tox]", "\ufeff[tox]"),
    ("ini", GIT, "\tfetch", "\t\tfetch"),
    ("ini", "[a]\n b=1\n  c=2\n", "c=", "c = "),
    ("ini", "[a]\nb: c=d\n", "=", " = "),
    ("ini", "[a]\nb = c\\\n  d\n", "  d", " d"),
    ("ini", "[a]\nb = c\\\nd=e\n", "d=", "d ="),
    ("ini", '[a]\nb = "c\n; Keep it.\nd="\n', "Keep", "Leave"),
    ("ini", "[a]\nb=;c\n", "=", "= "),
    ("ini", "[a]\nb+=c\n", "=", " ="),
    ("ini", "A=b\n", "=", " = "),
    ("ini", "a:\n  b: c\n  d: e\n", "  d", "    d"),
    ("properties", "a=b\n", "b", "b "),
    ("properties", "a=b \n\n", " \n\n", "\n \n"),
    ("properties", "a=b c\n", " ", "  "),
    ("properties", "a b\n", " ", ""),
    ("properties", "a==b\n", "==", "= = "),
    ("properties", "a=b\\\n# Keep it.\n", "Keep", "Leave"),
    ("properties", "a=b \\\n c\n", " \\\n ", "\\\n  "),
    ("properties", "a=b\\\nc\n", "\nc", "\n\nc"),
    ("properties", "# a\\\nb=c\n", "=c", "=d"),
    ("properties", "a=b\n#---\na=c\n", "#---", " #---"),
    ("properties", "a=b\n", "a", "\ufeffa"),
    ("properties", "\ufeffa=b\n", "a", "\na"),
    ("csv", "a,b\n", ",", ", "),
    ("csv", "a, \n", " ", ""),
    ("csv", "a\nb\n", "a\n", "a\n\n"),
    ("csv", 'a,"b\nc"\n', "\n", "\r\n"),
    ("csv", 'a;"b\nc"\n', "\n", "\r\n"),
    ("tsv", "a\tb\n", "\t", "\t\t"),
    ("tsv", "a\tb\n", "\t", " "),
    ("tsv", "a\tb\n", "\n", "\r\n"),
    ("gomod", MODULE, " // indirect", ""),
    ("gomod", MODULE, " // indirect", "\n\t// indirect"),
    ("gomod", MODULE, "bb ", "bb\n"),
    ("gomod", "// Deprecated: use b.\nmodule aa\n", "\nm", "\n\nm"),
    ("gomod", "// Deprecated: use b.\nmodule aa\n", "aa", "aa // Or c."),
    ("gomod", "// Too soon.\nretract v1.0.0\n", "soon", "late"),
    ("gomod", "module aa\n\n// Too soon.\nretract v1.0.0\n", "soon", "late"),
    ("gomod", "retract v1.0.0 // Too soon.\n", "soon", "late"),
    ("gomod", "retract (\n\tv1.0.0 // Too soon.\n)\n", "soon", "late"),
    ("gosum", "a v1.0.0 h1:b=\n", " h1", "\nh1"),
    ("gitignore", "a\n", "a", " a"),
    ("gitignore", "a\n", "a", "a\t"),
    ("gitignore", "a\n", "a", "a # Keep it."),
    ("gitignore", "a\\ \n", " ", ""),
    ("gitignore", "# Keep it.\n", "#", " #"),
    ("gitignore", "a\n", "a", "#!include:.gitignore\na"),
    ("gitattributes", '"a b" text\n', "a b", "a  b"),
    ("gitattributes", "*.a text -diff\n", " -", "-"),
    ("gitattributes", "*.a text -diff\n", " -", "\n-"),
    ("codeowners", "/a\\ b @c\n", " b", "  b"),
    ("codeowners", "[A b] @c\n", " b", "  b"),
    ("codeowners", "/a @b # c\n", "# c", "# d"),
    ("dotenv", "A=b\n", "=", " ="),
    ("dotenv", "A=b\n", "=", "= "),
    ("dotenv", "A=b\n", "b", "b "),
    ("dotenv", "A=b\n", "\n", "\r\n"),
    ("dotenv", 'A="b\n# Keep it.\nc"\n', "Keep", "Leave"),
    ("dotenv", "A=b\\\n# Keep it.\n", "Keep", "Leave"),
    ("requirements", "a>=1\n", ">=", "> ="),
    ("requirements", "a # Keep it.\n", " #", "#"),
    ("requirements", "a # Keep it.\nb\n", "it.", "it. \\"),
    ("requirements", 'a @ https://b/c ; os_name=="d"\n', " ;", ";"),
    ("requirements", 'a; os_name=="b"  # Keep it.\n', '"  #', '"#'),
    ("requirements", "# Keep it.\na\n", "Keep it.", "Its coding: latin-1"),
    ("rst", "One two\n", " ", "\n  "),
    ("rst", "One two\n", " ", "\n\n"),
    ("rst", "One ``a b``\n", "a b", "a  b"),
    ("rst", "One\\ two\n", " ", "  "),
    ("rst", "One ---\n", " ", "\n"),
    ("rst", "One two\n=======\n", " ", "\n"),
    ("rst", "A. One two\n", " two", "\ntwo"),
    ("rst", "-a one\n", " ", "  "),
    ("rst", "One::\n\n  two three\n", "two ", "two\n  "),
    ("rst", "One::\n\n  two\n\n  three\n", "two\n", "two\n\n"),
    ("rst", "=== ===\na   b\n\ncc  dd\n\n=== ===\n", "cc ", "cc"),
    ("rst", ".. code::\n\n   a\n   b\n", " b", "  b"),
    ("rst", ".. start here\n", "here", "there"),
]

# The same, with the changes that are reported.
SHOWN = [
    ("xml", "<a>One two three.</a>", "two", "four", ["two -> four"]),
    ("xml", "<a>3.5.1</a>", "5.1", "8.0", ["3.5.1 -> 3.8.0"]),
    ("xml", POM, "<g/>", "<h/>\n  <g/>", ["+<h/>"]),
    ("hcl", "a {\n  b = 1\n}\n", "b = 1", "b   = 1\n  cde = 2", ["+cde = 2"]),
    ("ini", TOX, "    d", "    e\n    d", ["+e"]),
    ("ini", TOX, "skip", "f = 1\nskip", ["+f = 1"]),
    ("properties", "a=One two three.\n", "two", "four", ["two -> four"]),
    ("csv", "a,b c,d\n", "b c", "e", ["b c -> e"]),
    ("csv", "a,b\n", "b\n", "b\nc,d\n", ["+c,d"]),
    ("tsv", "a\t\tb\n", "\tb", "c", ["a\t\tb -> a\tc"]),
    ("gomod", MODULE, "bb v1.0.0", "bb v1.2.0", ["v1.0.0 -> v1.2.0"]),
    ("gitignore", "a\nb\n", "b", "*.c\nb", ["+*.c"]),
    ("codeowners", "/a @b\n", "@b", "@b @c", ["+@c"]),
    ("rst", "One two three.\n", "two ", "four\n", ["two -> four"]),
]


def replaced(language, text, old, new):
    assert old in text
    return checked_diff(language, text, text.replace(old, new))


@pytest.mark.parametrize(("language", "text", "old", "new"), APPROVED)
def test_layout_and_prose_are_approved(language, text, old, new):
    diff = replaced(language, text, old, new)
    assert diff.classification in ("formatting_only", "comments_only"), diff.reason


@pytest.mark.parametrize(("language", "text", "old", "new"), CHANGED)
def test_a_hazard_is_a_change(language, text, old, new):
    other = text.replace(old, new)
    assert other != text
    for before, after in ((text, other), (other, text)):
        diff = hostlib.diff_text(before, after, language=language)
        assert (diff.changed, diff.classification) == (True, "changed")


@pytest.mark.parametrize(("language", "text", "old", "new", "changes"), SHOWN)
def test_an_edit_is_marked_narrowly(language, text, old, new, changes):
    assert describe(replaced(language, text, old, new)) == changes


@pytest.mark.parametrize(
    ("language", "entry"),
    [
        ("xml", '<Item Include="{}" Version="{}"/>'),
        (
            "xml",
            "<dependency><groupId>g</groupId><artifactId>{}</artifactId><v>{}</v></dependency>",
        ),
        ("hcl", 'resource "a" "{}" {{\n  b = {}\n}}'),
    ],
)
def test_entries_pair_by_what_names_them(language, entry):
    whole = "<a>\n{}\n</a>\n" if language == "xml" else "{}\n"
    before = whole.format(entry.format("kept", 1))
    after = whole.format(entry.format("added", 1) + "\n" + entry.format("kept", 2))
    changes = describe(checked_diff(language, before, after))
    assert changes == ["+" + entry.format("added", 1), "1 -> 2"]
