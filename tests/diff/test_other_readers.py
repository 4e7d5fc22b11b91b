"""What a parser passes over, and something else reads. The expected values are model-labelled.

Each refused edit has a near twin that is approved. `«old¦new»` marks an edit.
"""

import pytest

import hostlib
from hostlib.render.importance import meaningful_reasons
from tests.support import assert_nothing_missed, sides

HASH = "# «Old¦New» words here.\n"
SLASH = "// «Old¦New» words here.\n"
DASH = "-- «Old¦New» words here.\n"
LINE = "«¦\n»"
SHELL_ERROR = "f() { exec 3<>a; }\n"

READS_ITSELF = [
    ("a.sh", HASH + 'tail -n +4 "$0" | sh\n'),
    ("a.sh", HASH + "sed -n '2,/^$/p' \"${BASH_SOURCE[0]}\"\n"),
    ("a.sh", HASH + "awk '/^#/ {\n  print $0\n}' $0\n"),
    ("a.sh", HASH + 'me=$(readlink -f "$0")\nit=$me\ngrep "^#" "$it"\n'),
    ("a.sh", HASH + 'while read -r a; do b; done < "$0"\n'),
    ("a.sh", HASH + 'echo "$(head -5 "$0")"\n'),
    ("a.sh", HASH + 'echo "usage: $0"; head -5 "$0"\n'),
    ("a.sh", HASH + 'usage() { # It\'s below.\n  /bin/sed \\\n    -n 2p "$0"\n}\n'),
    ("a.sh", HASH + 'echo "$0 usage:" && grep " .) #" $0\n'),
    ("bin/tool.sh", HASH + 'head "$(dirname "$0")/tool.sh"\n'),
    ("a.sh", 'a «¦ »b\ntail -c +20 "$0"\n'),
    ("a.py", HASH + "open(__file__).read()\n"),
    ("a.py", HASH + "io.open(\n    __file__\n)\n"),
    ("a.py", HASH + "Path(__file__).resolve().read_text()\n"),
    ("a.py", HASH + "ME: Path = Path(sys.argv[0])\nME.read_bytes()\n"),
    ("a.py", "x = «'a'¦\"a\"»\nprint(inspect.getsource(f))\n"),
    ("a.py", "x = 1«¦\r»\nopen(__file__, 'rb')«¦\r»\n"),
    ("a.rb", HASH + "puts File.read(__FILE__)\n"),
    ("a.rb", HASH + "DATA.rewind\n__END__\n"),
    ("a.pl", HASH + "open my $f, '<', $0 or die;\n"),
    ("a.pl", HASH + "pod2usage(1);\n"),
    ("a.php", "<?php\n" + SLASH + "echo file_get_contents(__FILE__);\n"),
    ("a.js", SLASH + "fs.readFileSync(__filename)\n"),
    ("a.ts", SLASH + "const me = fileURLToPath(import.meta.url)\nawait readFile(me)\n"),
    ("a.js", "function work() { a«¦ »+ b }\nnew Blob([work.toString()])\n"),
    ("a.rs", SLASH + "const A: &str = include_str!(file!());\n"),
    ("src/main.rs", SLASH + 'const A: &str = include_str!("main.rs");\n'),
    (
        "a.go",
        "package a\n" + SLASH + "func f() {\n_, a, _, _ := runtime.Caller(0)\nos.Open(a)\n}\n",
    ),
    ("a.c", SLASH + 'void f() { fopen(__FILE__, "r"); }\n'),
    ("a.lua", DASH + "io.open(arg[0])\n"),
    ("a.ps1", HASH + "Get-Help $PSCommandPath\n"),
    ("Makefile", HASH + "help:\n\t@grep '##' $(MAKEFILE_LIST)\n"),
    ("a.ex", HASH + "File.read!(__ENV__.file)\n"),
    ("a.jl", HASH + "read(@__FILE__, String)\n"),
]
NAMES_ITSELF = [
    ("a.sh", HASH + 'cd "$(dirname "$0")"\ncat "$(dirname "$0")/b" "${0%/*}/c"\n'),
    ("a.sh", HASH + 'echo "usage: $0 FILE"\ncat <<A\nUsage: $0 <file>\nA\nexec sudo "$0"\n'),
    ("a.sh", HASH + "awk '{ print $0 }' b\n"),
    ("a.sh", HASH + 'here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)\ncat "$here/b"\n'),
    ("a.sh", HASH + 'me=$(basename "$0")\necho "$me: failed" >&2\ncat b\n'),
    ("a.py", HASH + "HERE = Path(__file__).resolve().parent\n(HERE / 'b').open()\nopen(HERE)\n"),
    ("a.py", HASH + "open(os.path.join(os.path.dirname(os.path.abspath(__file__)), 'b'))\n"),
    ("a.rb", HASH + "File.read(File.expand_path('../b', __FILE__)) if __FILE__ == $0\n"),
    ("a.py", HASH + "ME = Path(__file__)\nopen(ME.parent / 'b')\n"),
    ("a.rb", HASH + "puts DATA.read\n__END__\na\n"),
    ("a.js", SLASH + "readFileSync(new URL('./b', import.meta.url)).toString()\n"),
    ("a.js", SLASH + "function f(a) { return a.toString() }\n"),
    ("a.php", "<?php\n" + SLASH + "file_get_contents(dirname(__FILE__) . '/b');\n"),
    ("Makefile", HASH + "TOP := $(dir $(MAKEFILE_LIST))\na:\n\tcat $(TOP)b\n"),
]

COUNTS_LINES = [
    ("a.c", "#define Y case __LINE__:\n#define Z Y\nvoid f() { switch (a) { Z;«\n¦ »Z; } }\n"),
    ("a.c", "/* a« ¦\n»b */\nint a = __LINE__;\n"),
    ("a.c", "#define L(x) f(x, __LINE__)\nvoid g() { L(a +« ¦\n»b); }\n"),
    ("a.cpp", "void f(S s = std::source_location::current());\n" + LINE + "int a = f();\n"),
    ("a.sh", "«¦# One more.\n»echo $LINENO\n"),
    ("a.sh", "trap 'echo $LINENO' ERR\n" + LINE + "a\n"),
    ("a.py", "def f(): return sys._getframe(1).f_lineno\n" + LINE + "f()\n"),
    ("a.rs", "macro_rules! a { () => { line!() } }\n" + LINE + "const A: u32 = a!();\n"),
    ("a.rb", LINE + "a = __LINE__\n"),
    ("a.php", "<?php\n" + LINE + "echo __LINE__;\n"),
    ("a.swift", LINE + "let a = #line\n"),
    ("a.erl", LINE + "f() -> ?LINE.\n"),
]
KEEPS_LINE_NUMBERS = [
    ("a.c", SLASH + "int a«¦ »= __LINE__;\n" + LINE + "int b;\n"),
    ("a.c", LINE + "#define L() f(__LINE__)\nint b;\n"),
    ("a.c", LINE + 'char *a = "__LINE__"; // __LINE__\n'),
    ("a.sh", "echo $LINENO\n" + LINE + "a\n"),
    ("a.rb", LINE + "class_eval a, __FILE__, __LINE__ + 1\n"),
]

QUOTE = "#define Q(x) #x\n#define W(x) Q(x)\n"
STRINGIFIED = [
    ("a.c", QUOTE + "#define V 1.2«-¦ - »rc\nchar *a = W(V);\n"),
    ("a.c", QUOTE + "#define U a«+¦ + »b\n#define V (U)\n#define S W(V)\n"),
    ("a.c", QUOTE + '#define X(x, y) f(y, ")", W(x))\nint a = X(b«+¦ + »c, 1);\n'),
    ("a.c", QUOTE + "#define ALIAS W\nchar *a = ALIAS(b«+¦ + »c);\n"),
    ("a.c", QUOTE + "#define A W(b«+¦ + »c)\n"),
    ("a.c", "#define V a«+¦ + »b\nchar *a = __stringify(V);\n"),
    ("a.c", QUOTE + "#define EACH(F) F(a«+¦ + »b)\nchar *a = EACH(Q);\n"),
    ("a.c", QUOTE + "#define APPLY(F, x) F(x)\nchar *a = APPLY(Q, a«+¦ + »b);\n"),
    ("a.cpp", "void f() { assert(a«<¦ < »b); }\n"),
    ("a.rs", "macro_rules! a { ($($t:tt)*) => { stringify!($($t)*) } }\na!(b«+¦ + »c);\n"),
    ("a.rs", "fn f() { cmd!(ls -«¦ »l); }\n"),
]
NOT_STRINGIFIED = [
    ("a.c", QUOTE + "#define V a«+¦ + »b\nchar *a = W(«¦ »c +« ¦\n  »d«¦ »);\nint e«¦ »= V;\n"),
    ("a.c", QUOTE + "#define EACH(F) F(a«+¦ + »b)\nint a = EACH(abs);\n"),
    ("a.c", '#define J(x, y) x ## y "#"\nint a = J(b,«¦ »c);\n'),
    ("a.c", "void f() { assert«¦ »(a <« ¦\n  »b); }\n"),
    ("a.rs", "macro_rules! a { ($($t:tt)*) => { $($t)* } }\na!(b«+¦ + »c);\n"),
]

DIRECTIVES = [
    ("a.py", '«¦ »# /// script\n# dependencies = ["a"]\n# ///\nimport a\n'),
    ("a.py", '# /// script\n«¦ »# dependencies = ["a"]\n# ///\nimport a\n'),
    ("a.py", '# /// script«¦ »\n# dependencies = ["a"]\n# ///\nimport a\n'),
    ("a.sh", "#!/bin/sh\n«¦  »#SBATCH --time=1\na\n"),
    ("a.py", "«# [START intro]\n¦»a\n"),
    ("a.py", "«# keep-sorted start\n¦»a\n"),
    ("a.go", "package a\n// +kubebuilder:a\ntype A struct {\n" + SLASH + "B int\n}\n"),
    ("a.js", "/* eslint max-len: ['error', 20] */\nf(a,«\n¦ »b)\n"),
    ("a.rs", "#![deny(clippy::undocumented_unsafe_blocks)]\n" + SLASH + "fn f() {}\n"),
]
NO_DIRECTIVES = [
    ("a.py", "«¦ »# Plain words.\nimport a\n"),
    ("a.py", "if a:\n«¦    »# pylint: disable=b\n    c\n"),
    ("a.py", "«# Start of the loop, which ends below.\n¦»a\n"),
    ("a.js", "/* eslint max-len: 'off' */\nf(a,«\n¦ »b)\n"),
]

MIGRATIONS = [
    ("migrations/001.sql", "CREATE TABLE a (b int);\n«-- And back.\n¦»DROP TABLE a;\n"),
    ("db\\V2__a.sql", "SELECT«¦ » 1;\n"),
    ("prisma/migrations/2024_a/migration.sql", "SELECT 1;«¦\r»\n"),
    ("a.sql", "-- Up Migration\nSELECT 1;\n«-- Down Migration\n¦»SELECT 2;\n"),
    ("a.sql", "-- +goose Up\nSELECT 1;«\n¦ »SELECT 2;\n"),
    ("db/migrate/1_a.rb", HASH + "a\n"),
]
NO_MIGRATIONS = [
    ("queries/a.sql", DASH + "SELECT«¦ » 1;\n"),
    ("migrations/0001_a.py", "a«¦ »= 1\n"),
    ("immigration/a.py", HASH + "a\n"),
]

MISREAD = [
    ("a.tsx", "const a = <p>R&D,« ¦»sales</p>;\nlet = = ;\n"),
    ("a.py", HASH + "a = 1\nb = = 2\n"),
    ("a.py", "a«¦ »= 1\nb = = 2\n"),
    ("a.c", 'char *a = R"(b ", c «¦ »+ ")";\n@\n'),
    ("a.c", "#if 0\nIt's a «¦ »+ b\n#endif\nint a;\n"),
    ("a.sh", SHELL_ERROR + "cat <<A &\nb «¦ »c\nA\n"),
    ("a.sql", "COPY a FROM stdin;\nSELECT 1;\nSELECT«¦ » 2;\n"),
]
LEXED = [
    ("a.c", SLASH + "API void f(int a) NORETURN LATER;\n@\nint b«¦ »= 1;\n"),
    ("a.cpp", '@\nauto a = R"(")";\nint b«¦ »= 1\'000;\n'),
    ("a.sh", HASH + 'a «¦ »"$(b "c")"\n' + SHELL_ERROR),
    ("a.sql", DASH + "SELECT«¦ » 'a';\n\nSELECT 1;\nGRANT GRANT;\n"),
    ("a.css", "/* «Old¦New» words here. */\na«¦ »{ b: c }\n\nd { e: f }\n@@ {}\n"),
    ("tsconfig.json", "{\n" + SLASH + '"a": [01],\n"b": 2\n}\n'),
]

MARKDOWN = [
    ("a.md", "- a\n«    ¦  »- b\n"),
    ("a.md", "1. a\n\n«    ¦   »b\n"),
    ("a.md", "- a\n  ```\n  b\n  «¦ »```\n"),
    ("a.md", "Words:\n«\n¦»- a\n"),
    ("a.md", "Words:«¦  »\n- a\n"),
    ("a.md", "See« ¦\n»#12 for more.\n"),
    ("a.md", "It is $w« ¦\n»\\cdot h$ in all.\n"),
    ("a.md", "It is \\(w« ¦\n»+h\\) in all.\n"),
    ("a.md", "/// warning«\n¦ »Mind it.\n///\n"),
    ("a.md", "/// tab | A\n«    ¦ »select: true\n///\n"),
    ("a.md", '!!! «¦ »note "A"\n\n    b\n'),
    ("a.md", "A paragraph«\n¦ »{ .wide }\n"),
    ("a.md", "*[A]: b«\n¦ »*[C]: d\n"),
    ("a.md", ":::{code-block} python\na «¦ »b\n:::\n"),
    ("a.md", "> [!NOTE]«\n> ¦\n>\n> »a\n"),
    ("a.md", "> a\n>« ¦»```\n> ```\n"),
    ("a.md", "(target)=«\n¦ »Words.\n"),
    (".github/ISSUE_TEMPLATE/bug.md", "Version«\n¦ »System\n"),
]
PLAIN_MARKDOWN = [
    ("a.md", "Some words« ¦\n»and more, at $5« ¦\n»or $6.\n"),
    ("a.md", "# A\n«¦\n»Words.\n\n«\n¦»- a« ¦\n  »b\n"),
    ("a.md", "A\n===\n«¦\n»[b]\n\n«  ¦»[b]: c\n"),
]

PAGES = [
    ("a.html", '<ul class="list-inline"><li>a</li>«¦ »<li>b</li></ul>\n'),
    ("a.html", "<style>p { display: inline }</style><p>a</p>«¦ »<p>b</p>\n"),
    ("a.html", '<div class="mermaid">a«\n¦ »b</div>\n'),
    ("a.html", "<div>a «¦ »b</div><style>div { white-space-collapse: preserve }</style>\n"),
    ("a.xlf", "<xliff><seg><ph/> «¦ »<ph/></seg></xliff>\n"),
]
PLAIN_PAGES = [
    ("a.html", '<ul class="preview"><li>a «¦ »b</li>«¦ »<li>c</li></ul>\n'),
    ("a.xml", "<list><seg><ph/> «¦ »<ph/></seg></list>\n"),
]


def reviewed(path, before, after):
    change = hostlib.FileChange(path, before, after)
    [file] = hostlib.review_diff(files=[change], jobs=0, generated=True).files
    return file


@pytest.mark.parametrize(
    ("path", "edit"),
    READS_ITSELF
    + COUNTS_LINES
    + STRINGIFIED
    + DIRECTIVES
    + MIGRATIONS
    + MISREAD
    + MARKDOWN
    + PAGES,
)
def test_what_another_reader_sees_is_neither_approved_nor_folded(path, edit):
    for before, after in (sides(edit), sides(edit)[::-1]):
        file = reviewed(path, before, after)
        assert (file.classification, file.structural_diff.changed) == ("changed", True)
        assert not all(note.aspect for note in file.notes)
        assert_nothing_missed(before, after, file.structural_diff)


@pytest.mark.parametrize(
    ("path", "edit"),
    [
        *NAMES_ITSELF,
        *KEEPS_LINE_NUMBERS,
        *NOT_STRINGIFIED,
        *NO_DIRECTIVES,
        *NO_MIGRATIONS,
        *PLAIN_MARKDOWN,
        *PLAIN_PAGES,
    ],
)
def test_what_only_looks_like_it_is_approved(path, edit):
    for before, after in (sides(edit), sides(edit)[::-1]):
        file = reviewed(path, before, after)
        assert file.classification in ("formatting_only", "comments_only"), file.reason


@pytest.mark.parametrize(("path", "edit"), LEXED)
def test_a_second_lexer_vouches_for_a_file_with_an_error(path, edit):
    file = reviewed(path, *sides(edit))
    assert file.errors_tolerated
    assert file.classification in ("formatting_only", "comments_only"), file.reason


@pytest.mark.parametrize(
    ("path", "edit"), READS_ITSELF + COUNTS_LINES + STRINGIFIED + MIGRATIONS + MISREAD[1:3]
)
def test_a_mere_lack_of_proof_is_no_warning(path, edit):
    assert not [
        reason
        for reason in meaningful_reasons(reviewed(path, *sides(edit)))
        if not reason.startswith(("line ends", "a marker"))
    ]


def test_the_second_lexer_can_refuse_what_the_rules_allow():
    file = reviewed("a.sh", *sides("a &&«\n¦ »b\n" + SHELL_ERROR))
    assert "a second lexer reads it otherwise" in file.reason


def test_spacing_that_may_be_misread_is_marked_beside_a_real_edit():
    before, after = sides("a = «1¦2»\nb«¦ »= 3\nc = = 4\n")
    changes = reviewed("a.py", before, after).structural_diff.changes
    assert [change.after_text for change in changes] == ["2", " "]


def test_the_wire_knows_a_migration_by_its_path():
    before, after = sides("SELECT«¦ » 1;\n")
    assert hostlib.diff_text(before, after, path_b="migrations/1.sql").changed
    assert not hostlib.diff_text(before, after, path_b="queries/1.sql").changed
