"""Valid code that a grammar lacks, and the whitespace that only some of its readers ignore."""

import pytest

import hostlib
from hostlib.syntax.languages import resolve
from hostlib.syntax.parsing import parser_input
from tests.support import checked_diff, describe, sides

# Each parses only through a mask.
MASKED = [
    ("python", "def f[T=int](): pass"),
    ("python", "class A[T: int = int, *Ts = *tuple[int], **P = [int, str]]: pass"),
    ("python", "type A[T = dict[str, int]] = list[T]"),
    ("python", "if a:\n    lazy from b import c"),
    ("python", "a = {**b for b in c}"),
    ("go", "package a\nvar b, c, d = new(3), new([]int{1}), new(map[string]int)"),
    ("go", "package a\nvar b = new(time.Now().Add(1))"),
    ("go", "package a\nfunc (a A) F[T any](b T) {}"),
    ("rust", 'unsafe extern "C" { pub safe fn f(); unsafe static A: u8; }'),
    ("rust", "impl<T: [const] A> const B for T {}"),
    ("rust", 'fn f() { try!(a); str![["b"]]; }'),
    ("rust", "a! { ~b $ }"),
    ("rust", "fn f(a: &(dyn 'static + B)) {}"),
    ("rust", "fn f() { let a = for<'a> |b: &'a u8| 1; }"),
    ("rust", "fn f() { let A { #[cfg(a)] b, .. } = c; }"),
    ("rust", "fn f() { A { b, .. } = c; }"),
    ("rust", "fn f() where (): A {}"),
    ("rust", "fn f() { a::<-1>(); }"),
    ("rust", "const A: f16 = 1f16;"),
    ("java", "import module java.base;"),
    ("java", "class A { A(int b) { check(b); super(b); } }"),
    ("java", "class A { boolean b = c instanceof D.E(F.G(var h), int i); }"),
    ("java", "class A { int b = switch (c) { case D _, E(_) -> 1; default -> 2; }; }"),
    ("java", "class A { int b = switch (c) { case final D d -> 1; }; }"),
    ("java", "class A { void f(Object @Nullable ... b) {} }"),
    ("kotlin", 'val a = $$"""\n  ${b:-c} $${d}\n"""'),
    ("kotlin", "class A {\n  context(b: B, _: C<D>)\n  fun f() {}\n}"),
    ("kotlin", "val a = when (b) {\n  is C if b.d -> 1\n  else if e -> 2\n  else -> 3\n}"),
    ("kotlin", "class A { val b = 1 }"),
    ("kotlin", "actual class A\nactual constructor(\n  b: B) {\n}"),
    ("kotlin", "class A {\n  var b = 1\n    @C set(value) {\n      d()\n    }\n}"),
    ("kotlin", 'fun f() {\n  val a = b()\n  get("/") { c() }\n}'),
    ("kotlin", "fun f() {\n  val in1 = b()\n  in1.close()\n}"),
    ("kotlin", "class A(@all:B val c: D)"),
    ("typescript", "interface A<in T, out U, in out V> {}"),
    ("typescript", "interface A {\n  <K>(a: K): K\n  // b\n  <K, V>(a: K): V\n}"),
    ("typescript", "interface A {\n  a: string\n  in_b?: string\n}"),
    ("typescript", 'f<typeof import("a")>()'),
    ("typescript", 'export type * from "a"'),
    ("typescript", "f<<T>(a: T) => B>()"),
    ("typescript", "abstract class A { abstract override readonly b: C }"),
    ("typescript", "for (using a of b) {}\nfor (await using c of d) {}"),
    ("typescript", "type A = [string: B, symbol?: C]"),
    ("typescript", 'declare module "a" { global { var b: C } }'),
    ("javascript", 'import defer * as a from "a"'),
    ("javascript", 'export * from "a" with { type: "json" }'),
    ("javascript", "class A { static accessor b = 1 }"),
    ("jsx", "a = <p>R&D &amp; sales</p>"),
    ("tsx", 'type P = A<"a"> & B<C>\na = <a href="?b=1&c=2">Terms & <b>{d && e}</b></a>'),
    ("php", "<?php (void) f();"),
    ("php", "<?php class A { function __construct(final int $b) {} }"),
]

# The makers' builds parse these, and the pack's do not.
PARSED = [
    ("sql", "GRANT SELECT ON t TO u;"),
    ("sql", "CREATE POLICY p ON t FOR SELECT USING (true);"),
    ("php", "<?php class A { function __construct(public private(set) int $b) {} }"),
    ("php", '<?php $a = clone($b, ["c" => 1]);'),
    ("lua", "global function f() end"),
]

HARMFUL = [
    ("a.py", 'a = t"{b«*¦ * »c}"\n'),
    ("a.py", "a = Rt'''{f(b,«¦ »c)!r:>{d}}'''\n"),
    ("a.py", "lazy« ¦\n»import a\n"),
    ("a.kt", 'val a = $$"""\n  echo ${b«+¦ + »1}\n"""\n'),
    ("a.kt", 'val a = $$$"$${b«+¦ + »1}"\n'),
    ("a.kt", 'val a = $$«¦ »"b"\n'),
    ("a.kt", 'val a = b?:$$"${c«+¦ + »1}"\n'),
    ("a.tsx", "a = (\n  <p>\n    R&D,« ¦»sales\n  </p>\n);\n"),
    ("a.tsx", "a = <p>b &« ¦»c</p>;\n"),
    ("a.jsx", "a = <p>{b} & c,« ¦»d {e}</p>;\n"),
    ("a.jsx", "a = <p>b & c // «d¦e»\n</p>;\n"),
    ("a.jsx", 'a = <a b="c&d=1,« ¦»e" />;\n'),
    ("a.ts", "interface A<out« ¦\n»T> {}\n"),
    ("a.ts", "interface A {\n  <K>(a: K): K«\n  ¦ »<V>(a: V): V\n}\n"),
    ("a.js", "class A { accessor« ¦\n»b = 1 }\n"),
    ("a.rs", "#![deny(missing_docs)]\n«/// Adds.\n¦»pub fn f() {}\n"),
    ("a.rs", "#![forbid(unsafe_code, missing_docs)]\n«///¦//» Adds.\n#[inline]\npub fn f() {}\n"),
    ("a.rs", "#[warn(missing_docs)]\npub enum A {\n«    /// B.\n¦»    B,\n}\n"),
    ("a.rs", "«//! Sums.\n¦»#![deny(missing_docs)]\n"),
    ("a.rs", "#![deny(missing_docs)]\n«//! Sums.\n¦»use a::b;\n"),
    (
        "a.rs",
        "#![deny(clippy::undocumented_unsafe_blocks)]\nfn f() {\n«    // SAFETY: it is.\n¦»    unsafe { g() }\n}\n",
    ),
    ("a.js", "/* eslint jsdoc/require-jsdoc: 2 */\na();\n«/** Adds. */\n¦»function f() {}\n"),
    ("a.sql", "update a set b = b --« ¦»1\n;\n"),
    ("a.sql", "update a set b = b\n  --«1¦2»\n;\n"),
    ("a.sql", "select 1;\n--« ¦»note\n"),
    ("a.sql", "select a # b«\n¦ »from c;\n"),
    ("a.sql", "select 1 # it's\n, 'a« ¦  »b' # it's\n;\n"),
    ("a.sql", "select /*! 'a\n«¦ »b', */ 1;\n"),
    ("a.sql", "select «¦/* a */ »/*+ index(b) */ c from b;\n"),
    ("a.sql", "select --+ «full¦index»(a)\n b from a;\n"),
    ("a.sql", "select bit_or«¦ »(a) from b;\n"),
    ("a.sql", "select count«¦/* a */»(*) from b;\n"),
    ("a.sql", "select 'a\\', '\n,« ¦  »b -- '\n;\n"),
    ("a.sql", 'select "a\\",\n b,« ¦  »c -- "\n;\n'),
    ("a.sql", "/* a /* b */ select 1;\n-- «c¦d» */ select 2;\n"),
    ("a.sql", "select 'a'«\n¦ »'b';\n"),
    ("a.sql", "select q'[a', b,« ¦  »'c]' from d;\n"),
    ("a.sql", "select '''a',« ¦  »'b''';\n"),
    ("a.sql", "select a from b«\n¦ »GO\n"),
    ("a.sql", "select a from b\nGO«\n¦ »;\n"),
    ("a.sql", "/* a\n«¦GO\n»*/ select 1;\n"),
    ("a.sql", "select a« / ¦\n/\n»b from c;\n"),
    ("a.sql", "create table a (\n«¦\n»  b varchar2(1));\n"),
    ("a.sql", "select 1;«¦ -- one»\n/\n"),
    ("a.sql", "DELIMITER ;;«\n¦ »select 1;;\n"),
    ("a.sql", "DELIMITER ;;\nselect 1;«¦ »;\n"),
    ("a.sql", "\\set a 1«\n¦ »select 1;\n"),
    ("a.sql", "select 1;\n«¦ ».mode csv\n"),
    ("a.sql", ".print a«¦ -- b»\nselect 1;\n"),
    ("a.sql", "copy a from stdin;\nselect«\t¦ »1;\n\\.\n"),
    ("a.sql", "select a from my«-¦ - »project.b;\n"),
    ("a.sql", "select a.«¦ »b from a;\n"),
    ("a.sql", "select a from b where c = d %«¦ »s;\n"),
]

HARMLESS = [
    ("a.py", 'a = f"{b«*¦ * »c}"\n'),
    ("a.py", "def f[T=int](a,«¦ »b): pass\n"),
    ("a.go", "package a\nvar b = new(c«+¦ + »1)\n"),
    ("a.kt", 'val a = "${b«+¦ + »1}"\n'),
    ("a.kt", "class A {« ¦\n  »val b = 1« ¦\n»}\n"),
    ("a.tsx", "a = <p>«¦\n  »Terms &« ¦\n  »privacy«¦\n»</p>;\n"),
    (
        "a.rs",
        "//! Sums.\n#![deny(missing_docs)]\n/// «Adds¦Sums».\npub fn f() {\n  // «One¦Two».\n  g();\n}\n",
    ),
    ("a.rs", "«/// Adds.\n¦»pub fn f() {}\n"),
    (
        "a.sql",
        "-- «It's¦It is» #1.\nselect a,« ¦\n  »b -- «one¦two»\nfrom c where d«=¦ = »'e''#';\n",
    ),
    ("a.sql", "select 1;\n--Then it is «one¦two» more.\nselect« ¦\n  »2;\n"),
]


def review(path, text):
    [file] = hostlib.review_diff(files=[hostlib.FileChange(path, *sides(text))], jobs=0).files
    return file


@pytest.mark.parametrize(("language", "text"), MASKED + PARSED)
def test_it_parses(language, text):
    marker = "#" if language == "python" else "--" if language in ("sql", "lua") else "//"
    diff = checked_diff(language, f"{text}\n{marker} 41\n", f"{text}\n{marker} 42\n")
    assert (describe(diff), diff.syntax_errors) == ([f"{marker} 41 -> {marker} 42"], ())


@pytest.mark.parametrize(("language", "text"), MASKED)
def test_what_a_mask_hides_is_still_compared(language, text):
    """The two sides are one text to the parser."""
    text += "\n"
    seen = parser_input(text.encode(), resolve(language), True).decode()
    assert seen != text
    for before, after in ((text, seen), (seen, text)):
        change = hostlib.FileChange("a", before, after, language=language)
        [file] = hostlib.review_diff(files=[change], jobs=0).files
        assert file.classification == "changed"
        assert not all(note.aspect for note in file.notes)
        checked_diff(language, before, after, on_parse_error="tolerate")


def test_a_mask_takes_no_operator_for_another():
    """With `&` read as `|`, the brackets would be redundant."""
    file = review("a.jsx", "a = <p>b & c</p>;\nd = «(¦»e | f«)¦» & g;\n")
    assert (file.syntax_errors, {note.aspect for note in file.notes}) == ((), {None})


@pytest.mark.parametrize(("path", "text"), HARMFUL)
def test_a_harmful_edit_is_not_approved(path, text):
    assert review(path, text).classification == "changed"


@pytest.mark.parametrize(("path", "text"), HARMLESS)
def test_a_harmless_edit_is_approved(path, text):
    file = review(path, text)
    assert file.classification in ("formatting_only", "comments_only"), file.reason
