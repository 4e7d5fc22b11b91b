"""What a change forgot: uses of a name that went, calls that no longer fit, and twins."""

import json
import os
import subprocess
import sys

import pytest

import hostlib
from tests.repository import Repo
from tests.support import ROOT, own_schema, run_hostlib


def reviewed(files, *edits, **options):
    """Each edit is a path with some old and new text. Unedited files are given too."""
    after = dict(files)
    for path, old, new in edits:
        assert old in after.get(path, "")
        after[path] = None if new is None else after.get(path, "").replace(old, new)
    changes = [hostlib.FileChange(path, files.get(path), text) for path, text in after.items()]
    return hostlib.review_diff(files=changes, jobs=0, **options)


def ends(files, *edits):
    return [
        (each.kind, each.name, each.path, each.line) for each in reviewed(files, *edits).loose_ends
    ]


def lines(files, *edits):
    return [f"{path}:{line}" for _, _, path, line in ends(files, *edits)]


# Each has a definition, a user, its parameter with one more that is required, and with an optional one.
LANGUAGES = {
    "python": (
        "shop/tax.py",
        "def gross_price(net):\n    return net\n",
        "shop/cart.py",
        "from shop import tax\n# gross_price(1)\nprint('gross_price', tax.gross_price(1))\n",
        "(net)",
        "(net, rate)",
        "(net, rate=2)",
    ),
    "javascript": (
        "tax.js",
        "function gross_price(net) {\n  return net;\n}\nmodule.exports = { gross_price };\n",
        "cart.js",
        "const tax = require('./tax');\n// gross_price(1)\nlog('gross_price', tax.gross_price(1));\n",
        "(net)",
        "(net, rate)",
        "(net, rate = 2)",
    ),
    "typescript": (
        "tax.ts",
        "export function gross_price(net: number) {\n  return net;\n}\n",
        "cart.tsx",
        "import * as tax from './tax';\n// gross_price(1)\nconst a = <b id='gross_price'>{tax.gross_price(1)}</b>;\n",
        "(net: number)",
        "(net: number, rate: number)",
        "(net: number, rate?: number)",
    ),
    "vue": (
        "tax.ts",
        "export const gross_price = (net: number) => net;\n",
        "Cart.vue",
        "<template>\n  <!-- gross_price(1) -->\n  <b>{{ tax.gross_price(1) }}</b>\n</template>\n<script setup>\nimport * as tax from './tax';\n</script>\n",
        "(net: number)",
        "(net: number, rate: number)",
        "(net: number, rate = 2)",
    ),
    "go": (
        "shop/tax.go",
        "package shop\n\nfunc gross_price(net int) int {\n\treturn net\n}\n",
        "shop/cart.go",
        'package shop\n// gross_price(1)\nfunc f() { log("gross_price", gross_price(1)) }\n',
        "(net int)",
        "(net, rate int)",
        "(net int, rates ...int)",
    ),
    "rust": (
        "src/tax.rs",
        "pub fn gross_price(net: u8) -> u8 {\n    net\n}\n",
        "src/cart.rs",
        'use crate::tax;\n// gross_price(1)\nfn f() { assert_eq!("gross_price", tax::gross_price(1)); }\n',
        "(net: u8)",
        "(net: u8, rate: Map<u8, u8>)",
        None,
    ),
    "java": (
        "Tax.java",
        "public class Tax {\n  public int gross_price(int net) {\n    return net;\n  }\n}\n",
        "Cart.java",
        'class Cart {\n  // gross_price(1)\n  void f() { log("gross_price", taxes().gross_price(1)); }\n}\n',
        "(int net)",
        "(int net, @Size(max = 2) int rate)",
        "(int net, int... rates)",
    ),
    "kotlin": (
        "Tax.kt",
        "package shop\n\nfun gross_price(net: Int): Int {\n    return net\n}\n",
        "Cart.kt",
        'package shop\n// gross_price(1)\nval total = log("gross_price", gross_price(1))\n',
        "(net: Int)",
        "(net: Int, rate: Int)",
        "(net: Int, rate: Int = 2)",
    ),
    "csharp": (
        "Tax.cs",
        "public static class Tax {\n  public static int gross_price(int net) {\n    return net;\n  }\n}\n",
        "Cart.cs",
        'class Cart {\n  // gross_price(1)\n  void F() { Log("gross_price", Tax.gross_price(1)); }\n}\n',
        "(int net)",
        "(int net, int rate)",
        "(int net, int rate = 2)",
    ),
    "c": (
        "tax.c",
        "int gross_price(int net) {\n  return net;\n}\n",
        "cart.c",
        '#include "tax.h"\n/* gross_price(1) */\nvoid f(void) { log("gross_price", gross_price(1)); }\n',
        "(int net)",
        "(int net, int rate)",
        "(int net, ...)",
    ),
    "cpp": (
        "tax.hpp",
        "class Tax {\n public:\n  int gross_price(int net) { return net; }\n};\n",
        "cart.cpp",
        '#include "tax.hpp"\n// gross_price(1)\nvoid f(Tax* tax) { log("gross_price", tax->gross_price(1)); }\n',
        "(int net)",
        "(int net, int rate)",
        "(int net, int rate = 2)",
    ),
    "ruby": (
        "tax.rb",
        "class Tax\n  def gross_price(net)\n    net\n  end\nend\n",
        "cart.rb",
        "require 'tax'\n# gross_price(1)\nlog 'gross_price', (taxes.gross_price 1)\n",
        "(net)",
        "(net, rate:)",
        "(net, rate: 2)",
    ),
    "php": (
        "Tax.php",
        "<?php\nclass Tax {\n  public function gross_price($net) {\n    return $net;\n  }\n}\n",
        "cart.php",
        "<?php\n// gross_price(1)\nlog('gross_price', $tax->gross_price(1));\n",
        "($net)",
        "($net, $rate)",
        "($net, $rate = 2)",
    ),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_forgotten_use_and_a_forgotten_call(language):
    home, definition, user, use, old, required, optional = LANGUAGES[language]
    files, rename = {home: definition, user: use}, (home, "gross_price", "with_tax")
    assert ends(files, rename) == [("name", "gross_price", user, 3)]
    assert ("name", "gross_price", user, 3) in ends(files, (home, definition, None))
    assert ends(files, (home, old, required)) == [("call", "gross_price", user, 3)]
    emptied = (home, old, "(void)" if language == "c" else "()")
    assert ("call", "gross_price", user, 3) in ends(files, emptied)
    assert not ends(files, rename, (user, "gross_price", "with_tax"))
    assert not ends(files, (home, old, optional or old))


TAX = "def gross_price(net):\n    return net\n"
USER = "from tax import gross_price\n\ngross_price(1)\n"
RENAME = ("tax.py", "gross_price", "with_tax")


class TestNames:
    @pytest.mark.parametrize(
        ("language", "modifier", "definition", "user_path", "use"),
        [
            (
                "rust",
                "pub ",
                "%sfn gross_price() {}\n",
                "main.rs",
                "use crate::tax::gross_price;\n",
            ),
            (
                "java",
                "public ",
                "public class Tax { %sint grossPrice() { return 1; } }\n",
                "Cart.java",
                "class Cart { int f(Tax t) { return t.grossPrice(); } }\n",
            ),
        ],
    )
    def test_a_name_may_be_made_private_in_a_file_that_is_not_searched(
        self, language, modifier, definition, user_path, use
    ):
        files = [
            hostlib.FileChange("tax.in", definition % modifier, definition % "", language=language),
            hostlib.FileChange(user_path, use, use),
        ]
        review = hostlib.review_diff(files=files, jobs=0)
        assert [change.kind for change in review.interface] == ["hidden"]
        assert review.loose_ends == ()

    def test_all_of_a_loose_end(self):
        review = reviewed({"tax.py": TAX, "cart.py": USER}, RENAME)
        own_schema("review.diff.response").validate(review.to_dict())
        assert review.to_dict()["loose_ends"][0] == {
            "kind": "name",
            "name": "gross_price",
            "path": "cart.py",
            "line": 1,
            "message": "`gross_price` was renamed to `with_tax`, but is still used",
            "cause": {
                "summary": "`gross_price` was renamed to `with_tax`",
                "path": "tax.py",
                "line": 1,
                "side": "after",
            },
        }
        assert "only the given files" in review.loose_end_search.remark

    @pytest.mark.parametrize(
        "use",
        [
            "def f(gross_price):\n    return gross_price(1)\n",
            "def gross_price(net):\n    pass\n\ngross_price(1)\n",
            "from prices import gross_price\n\ngross_price(1)\n",
            "import prices\n\nprices.gross_price(1)\n",
            "from prices import *\n\ngross_price(1)\n",
            "send(gross_price=1)\n",
            "import prices as gross_price\n\ngross_price.of(1)\n",
        ],
    )
    def test_another_thing_of_that_name(self, use):
        assert not ends({"tax.py": TAX, "cart.py": use}, RENAME)

    def test_with_no_import_it_counts_unless_something_else_has_the_name(self):
        files = {"tax.py": TAX, "cart.py": "gross_price(1)\nfind().gross_price(1)\n"}
        assert lines(files, RENAME) == ["cart.py:1", "cart.py:2"]
        assert not ends({**files, "other.py": TAX}, RENAME)
        assert lines({"tax.py": TAX, "cart.py": USER, "other.py": TAX}, RENAME) == [
            "cart.py:1",
            "cart.py:3",
        ]

    def test_a_name_that_libraries_have_needs_a_sign_of_its_type(self):
        files = {
            "a.py": "class Cart:\n    def close(self):\n        pass\n",
            "b.py": "from a import Cart\n\nfile.close()\nCart().close()\nmy_cart.close()\n",
        }
        assert lines(files, ("a.py", "close", "finish")) == ["b.py:4", "b.py:5"]

    def test_a_helper_that_gave_way_to_a_builtin_or_a_base(self):
        go = {
            "a.go": "package a\n\nfunc min(a, b int) int { return a }\n\nfunc f() { min(1, 2) }\n"
        }
        assert not ends(go, ("a.go", "func min(a, b int) int { return a }\n", ""))
        override = "    def get_queryset(self):\n        return super().get_queryset()\n\n"
        assert not ends(
            {"a.py": f"class A(View):\n{override}    def f(self):\n        self.get_queryset()\n"},
            ("a.py", override, ""),
        )

    def test_a_move_breaks_the_old_import_unless_that_is_passed_on(self):
        files, move = {"tax.py": TAX + "RATE = 1\n", "cart.py": USER}, ("prices.py", "", TAX)
        assert lines(files, move, ("tax.py", TAX, "")) == ["cart.py:1", "cart.py:3"]
        assert not ends(files, move, ("tax.py", TAX, "from prices import gross_price\n"))
        assert not ends(files, move, ("tax.py", TAX, "from prices import *\n"))

    def test_a_module_that_was_renamed(self):
        files = {"tax.js": "export default 1;\n", "cart.js": "import rate from './tax';\n"}
        assert ends(files, ("tax.js", "", None), ("rates.js", "", "export default 1;\n")) == [
            ("name", "tax", "cart.js", 1)
        ]
        assert not ends(files, ("tax.js", "", None), ("tax/index.ts", "", "export default 1;\n"))

    def test_a_class_that_went_to_another_package(self):
        files = {
            "Tax.cs": "namespace Shop.Old;\npublic class Tax {}\n",
            "Cart.cs": "using Shop.Old;\nnamespace Shop;\nclass Cart { Tax tax; }\n",
        }
        move = ("Tax.cs", "Old", "New")
        assert lines(files, move) == ["Cart.cs:3"]
        assert not ends({**files, "All.cs": "global using Shop.New;\n"}, move)

    @pytest.mark.parametrize(
        ("language", "old", "new"),
        [
            ("typescript", "export ", ""),
            ("javascript", "{ gross_price }", "{}"),
            ("rust", "pub ", ""),
            ("java", "public int", "private int"),
            ("kotlin", "fun ", "private fun "),
            ("csharp", "public static int", "private static int"),
            ("c", "int gross", "static int gross"),
            ("php", "public", "private"),
        ],
    )
    def test_made_private(self, language, old, new):
        home, definition, user, use, *_ = LANGUAGES[language]
        [found] = reviewed({home: definition, user: use}, (home, old, new)).loose_ends
        assert (found.path, found.line) == (user, 3) and "made private" in found.message

    def test_a_field_a_constant_an_import_and_a_local(self):
        text = "import json\nLIMIT = 1\n\n\nclass Cart:\n    def __init__(self):\n        self.line_items = []\n\n    def f(self):\n        count = 1\n        return json, LIMIT, self.line_items, count\n"
        edits = [
            ("import json\n", ""),
            ("LIMIT =", "MOST ="),
            ("line_items =", "rows ="),
            ("count =", "size ="),
        ]
        found = ends({"a.py": text}, *(("a.py", *edit) for edit in edits))
        assert {name for _, name, _, _ in found} == {"json", "LIMIT", "line_items", "count"}

    def test_a_file_that_no_longer_parses_has_lost_nothing(self):
        assert not ends(
            {"tax.py": TAX, "cart.py": USER}, ("tax.py", "def gross", "x = (\ndef gross")
        )


class TestCalls:
    CALLS = "from tax import gross_price as price\n\nprice(1)\nprice(net=1)\nprice(*values)\nprice(1, 2)\n"

    @pytest.mark.parametrize(
        ("new", "wanted"),
        [
            ("(amount)", [4]),
            ("(net, rate)", [3, 4]),
            ("(*, net)", [3]),
            ("(net, *, rate=1)", []),
            ("(*args, **options)", []),
        ],
    )
    def test_only_a_call_that_fitted_and_no_longer_does(self, new, wanted):
        found = ends({"tax.py": TAX, "cart.py": self.CALLS}, ("tax.py", "(net)", new))
        assert [line for kind, *_, line in found if kind == "call"] == wanted

    def test_a_constructor_and_a_method_that_is_called_through_its_class(self):
        text = "class Cart:\n    def __init__(self, a):\n        pass\n\n    def add_item(self, a):\n        pass\n\n\nCart(1).add_item(1)\nCart.add_item(cart, 1, 2)\n"
        assert {each[1::2] for each in ends({"a.py": text}, ("a.py", "a):", "a, b):"))} == {
            ("Cart", 9),
            ("add_item", 9),
        }

    def test_an_overload_a_namesake_or_a_decorator_leaves_doubt(self):
        home, definition, user, use, old, required, _ = LANGUAGES["java"]
        overload = ("Tax.java", "  }\n", "  }\n  int gross_price(long net) { return 1; }\n")
        assert not ends({home: definition, user: use}, (home, old, required), overload)
        assert not ends(
            {home: definition, user: use, "Fee.java": definition.replace("Tax", "Fee")},
            (home, old, required),
        )
        assert not ends(
            {"tax.py": "@inject\n" + TAX, "cart.py": USER}, ("tax.py", "(net)", "(net, rate)")
        )

    def test_a_parameter_that_javascript_tests_is_optional(self):
        home, definition, user, use, old, required, _ = LANGUAGES["javascript"]
        assert not ends(
            {home: definition, user: use},
            (home, old, required),
            (home, "return net", "return net * (rate || 1)"),
        )

    def test_a_trailing_lambda_is_the_last_argument(self):
        files = {
            "a.kt": "fun each_row(a: Int, block: () -> Unit) {}\n\nfun f() {\n    each_row(1) { }\n}\n"
        }
        assert not ends(files, ("a.kt", "a: Int,", "a: Int, b: Int = 1,"))
        assert lines(files, ("a.kt", "a: Int,", "a: Int, b: Int,")) == ["a.kt:4"]


class TestDoubt:
    @pytest.mark.parametrize("edited", ["tax.hpp", "tax.cpp"])
    @pytest.mark.parametrize("edit", [("gross_price", "with_tax"), ("(int net", "(int net, int b")])
    def test_a_header_and_its_source_must_agree(self, edited, edit):
        files = {
            "tax.hpp": "struct Tax { int gross_price(int net); };\n",
            "tax.cpp": "int Tax::gross_price(int net) { return net; }\n",
            "cart.cpp": "void f() { taxes()->gross_price(1); }\n",
        }
        assert set(lines(files, (edited, *edit))) == {
            f"{path}:1" for path in files if path != edited
        }
        assert lines(files, ("tax.hpp", *edit), ("tax.cpp", *edit)) == ["cart.cpp:1"]

    def test_a_longer_name_in_a_file_that_does_not_quite_parse(self):
        text = (
            "static int tax(int a) { return a; }\nint f(void) { return tax(1); }\nint ODD int ];\n"
        )
        assert lines({"a.c": text}, ("a.c", "int tax", "int tax_of")) == ["a.c:2"]

    @pytest.mark.parametrize(
        "edit", [("f endArray", "f endList"), ("f endArray(", "f endArray(int a")]
    )
    def test_a_method_that_overrides_nothing_is_not_inherited(self, edit):
        files = {
            "Reader.java": "class Reader implements Closeable { Self endArray() {} }\n",
            "Writer.java": "class Writer { Self endArray() {} }\n",
            "Use.java": "class Use { void f(Reader a, Writer b) {\na.endArray();\nb.endArray();\n} }\n",
        }
        assert lines(files, ("Reader.java", *edit)) == ["Use.java:2"]

    @pytest.mark.parametrize(
        "edit", [("def has_flags", "def any_flags"), ("s(self)", "s(self, a)")]
    )
    def test_a_wrapper_shows_that_a_library_has_its_name(self, edit):
        text = "class Command:\n    def has_flags(self):\n        return self.flags().has_flags()\n\n\nfind().has_flags()\nCommand().has_flags()\n"
        assert lines({"a.py": text}, ("a.py", *edit)) == ["a.py:7"]

    def test_a_module_is_no_overload_of_its_function(self):
        files = {
            "src/exec/job.rs": "pub fn job(a: u8) {}\n",
            "src/exec/mod.rs": "mod job;\npub use self::job::job;\n",
            "src/walk.rs": "use crate::exec;\nfn f() { exec::job(1); }\n",
        }
        assert lines(files, ("src/exec/job.rs", "a: u8", "")) == ["src/walk.rs:2"]

    def test_an_extension_that_is_imported(self):
        files = {
            "a.kt": "package a.common\n\nfun Cart.commonTotal() = 1\n",
            "b.kt": "package a\n\nimport a.common.commonTotal\n\nclass Cart {\n    fun f() = commonTotal()\n}\n",
        }
        assert lines(files, ("a.kt", "commonTotal", "sharedSum")) == ["b.kt:3", "b.kt:6"]

    def test_a_suite_of_tests_needs_no_class(self):
        files = {"a.cc": "class ArenaTest {};\n\nTEST(ArenaTest, Empty) { f(); }\n"}
        assert not ends(files, ("a.cc", "class ArenaTest {};\n", ""))


class TestTwins:
    def found(self, edited, *others):
        files = {f"m{n}.py": f"page_{n} = fetch(url_{n}, verify=False)\n" for n in range(edited)}
        edits = [(path, "False", "True") for path in files]
        return reviewed(
            files | {f"left{n}.py": text for n, text in enumerate(others)}, *edits
        ).loose_ends

    def test_one_place_of_thirteen(self):
        [twin] = self.found(
            12,
            "\nlast = fetch(url,  verify=False)\n",
            "# fetch(url, verify=False)\n",
            "f(a, verbose=False)\n",
        )
        assert (twin.kind, twin.path, twin.line) == ("twin", "left0.py", 2)
        assert twin.message.endswith("made in 12 of 13 places")

    @pytest.mark.parametrize(("edited", "left"), [(4, 1), (14, 2)])
    def test_it_takes_nearly_all(self, edited, left):
        others = ["a = fetch(url, verify=False)\n"] * left
        assert not self.found(edited, *others) and self.found(edited + 1, *others)

    def test_the_helper_that_took_the_place_of_some_code_is_no_twin(self):
        files = {f"m{n}.py": f"a = json.loads(raw_{n})\n" for n in range(6)}
        edits = [(path, "json.loads", "read_config") for path in files]
        assert not ends(
            {**files, "h.py": "def read_config(raw):\n    a = json.loads(raw)\n"}, *edits
        )
        assert ends({**files, "h.py": "def other(raw):\n    a = json.loads(raw)\n"}, *edits)


@pytest.fixture
def renamed(repo):
    repo.commit({"tax.py": TAX, "src/cart.py": USER})
    repo.write({"tax.py": TAX.replace("gross_price", "with_tax")})
    return repo


def found_in(repo, *revisions, **options):
    review = hostlib.review_diff(*revisions, repo=repo.path, jobs=0, **options)
    return [(each.path, each.line) for each in review.loose_ends], review.loose_end_search.extent


WHOLE = [("src/cart.py", 1), ("src/cart.py", 3)], "whole"


class TestTheSearch:
    def test_it_is_of_the_after_side(self, renamed):
        assert found_in(renamed) == found_in(renamed, paths=["tax.py"]) == WHOLE
        assert found_in(renamed, exclude=["src"]) == ([], "whole")
        renamed.git("add", ".")
        renamed.write({"src/cart.py": USER.replace("gross_price", "with_tax")})
        assert (found_in(renamed), found_in(renamed, staged=True)) == (([], "whole"), WHOLE)
        renamed.git("commit", "-qm", "Rename")
        assert found_in(renamed, "HEAD^!") == WHOLE

    def test_a_patch_the_pager_and_two_directories(self, renamed, tmp_path):
        patch = renamed.git("diff") + "\n"
        assert found_in(renamed, from_patch=patch) == WHOLE
        assert run_hostlib("pager", stdin=patch, cwd=renamed.path).stdout.startswith("Loose end")
        renamed.git("worktree", "add", "-q", "--detach", tmp_path / "old")
        assert (
            "src/cart.py:1, 3"
            in run_hostlib("diff", tmp_path / "old", renamed.path, "--check").stdout
        )
        bare = run_hostlib(
            "review", "--from-patch", "-", "--format", "json", stdin=patch, cwd=tmp_path
        )
        assert json.loads(bare.stdout)["loose_end_search"]["extent"] == "given_files"

    def test_a_patch_that_only_adds_files_belongs_to_the_base_that_is_named(self, renamed):
        patch = "--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+x = 1\n"
        assert found_in(renamed, "HEAD", from_patch=patch) == ([], "whole")
        assert found_in(renamed, from_patch=patch) == ([], "given_files")

    def test_a_partial_clone_fetches_nothing_for_it(self, renamed, tmp_path):
        renamed.commit()
        renamed.configure({"uploadpack.allowFilter": "true"})
        clone = Repo(
            tmp_path / "clone",
            "clone",
            "--filter=blob:none",
            "--no-checkout",
            renamed.path.as_uri(),
        )
        assert found_in(clone, "HEAD^!") == ([], "cut_short")
        missing = clone.git("rev-list", "--objects", "--missing=print", "HEAD")
        assert "?" + renamed.git("rev-parse", "HEAD:src/cart.py") in missing

    def test_one_that_is_cut_short_says_so(self, renamed, monkeypatch):
        monkeypatch.setattr("hostlib.review.loose_ends.finding._MAX_PARSED_FILES", 0)
        review = hostlib.review_diff(repo=renamed.path, jobs=0)
        assert (
            "cut short: it did not read all the files that have gross_price"
            in hostlib.render_review(review, "llm")
        )


@pytest.mark.parametrize(
    "format", ["terminal", "llm", "markdown", "html", "github", "rdjsonl", "json"]
)
def test_every_format_has_them_before_the_files(renamed, format):
    text = run_hostlib("review", "--format", format, "-j0", cwd=renamed.path).stdout
    files = "<main" if format == "html" else "tax.py"
    assert 0 <= text.find("src/cart.py") < text.index(files)


def test_a_forge_gets_a_comment_on_the_cause(renamed):
    [comment] = json.loads(run_hostlib("review", "--format", "github", cwd=renamed.path).stdout)[
        "comments"
    ]
    assert (comment["path"], comment["line"]) == ("tax.py", 1) and "src/cart.py:1, 3" in comment[
        "body"
    ]


def test_check_fails_for_a_loose_end_or_a_syntax_error(renamed):
    renamed.configure({"hostlib.exclude": "src"})

    def check():
        done = run_hostlib("review", "--check", cwd=renamed.path)
        return done.returncode, done.stdout

    assert check() == (
        1,
        "Loose end: `gross_price` was renamed to `with_tax`, but is still used\n  src/cart.py:1, 3\n",
    )
    renamed.write({"src/cart.py": "with_tax(\n"})
    assert check() == (1, "Warning in src/cart.py: a new syntax error at line 1\n")
    renamed.write({"src/cart.py": "with_tax(1)\n"})
    assert check() == (0, "")


@pytest.mark.parametrize(("has_run", "status"), [("false", 2), ("true", 0)])
def test_the_stop_hook_sends_an_agent_back_once(renamed, has_run, status):
    script = f'hostlib() {{ "$PYTHON" -m hostlib "$@"; }}; . {ROOT}/examples/stop-hook.sh'
    env = {**os.environ, "PYTHON": sys.executable, "PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        ["sh", "-c", script],
        input=f'{{"stop_hook_active": {has_run}}}',
        cwd=renamed.path,
        env=env,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, "src/cart.py" in done.stderr) == (status, bool(status))


class TestTheInterface:
    OLD = "LIMIT = 1\n\n\nclass Cart:\n    size = 0\n\n    def total(self, tax):\n        return 1\n\n    def _sum(self):\n        pass\n"

    def changes(self, old, new, path="cart.py", text=OLD):
        return [
            (each.kind, each.name, each.breaks)
            for each in reviewed({path: text}, (path, old, new)).interface
        ]

    @pytest.mark.parametrize(
        ("old", "new", "wanted"),
        [
            ("tax)", "tax, rate)", [("changed", "Cart.total", True)]),
            ("tax)", "rate)", [("changed", "Cart.total", True)]),
            ("tax)", "tax, rate=1)", [("changed", "Cart.total", False)]),
            ("tax)", "tax: int)", [("changed", "Cart.total", None)]),
            ("total", "_total", [("renamed", "Cart.total", True)]),
            ("    size = 0\n", "", [("removed", "Cart.size", True)]),
            ("LIMIT = 1\n", "LIMIT = 2\nclass Fee:\n    rate = 1\n", [("added", "Fee", False)]),
            ("_sum(self)", "_sum(self, a)", []),
            ("return 1", "return 2", []),
            ("(self, tax)", "(\n        self,\n        tax,\n    )", []),
        ],
    )
    def test_what_came_went_or_changed(self, old, new, wanted):
        assert self.changes(old, new) == wanted

    def test_only_what_is_exported(self):
        assert not self.changes("tax)", "tax, rate)", "tests/test_cart.py")
        assert not self.changes("f()", "f(a)", "a.ts", "class A {\n  f() {}\n}\n")
        assert not self.changes("F()", "F(a int)", "a.go", "package a\n\nfunc (c cart) F() {}\n")
        assert self.changes(
            "public int", "int", "A.java", "public class A {\n  public int size;\n}\n"
        ) == [("hidden", "A.size", True)]

    @pytest.mark.parametrize("format", ["markdown", "llm"])
    def test_it_is_in_a_summary(self, format):
        text = hostlib.render_review(
            reviewed({"cart.py": self.OLD}, ("cart.py", "tax)", "tax, rate)")), format
        )
        assert "reaks callers: `Cart.total` gained `rate` (`cart.py:7`)" in text

    def test_a_changelogs_heading_is_no_symbol(self):
        review = reviewed({"CHANGELOG.md": "# Changes\n"}, ("CHANGELOG.md", "\n", "\n\n## 1.0\n"))
        assert not review.interface and not hostlib.signature_changes(review, jobs=0).changes


def test_harns_callers_come_from_the_repository_that_has_the_files(renamed, tmp_path):
    renamed.write(
        {"src/cart.py": "def checkout(cart):\n    return gross_price(1)  # gross_price(2)\n"}
    )
    files = [{"path": "tax.py", "before": TAX, "after": TAX.replace("net", "net, rate", 1)}]
    found, elsewhere = (
        hostlib.call("ast.changeset_summary", {"files": files, "repo": str(each)})
        for each in (renamed.path, tmp_path)
    )
    [candidate] = found["candidate_callers"]
    assert (candidate["symbol_name"], candidate["callers"]) == (
        "gross_price",
        [{"path": "src/cart.py", "line": 2, "signature": "def checkout(cart)"}],
    )
    assert elsewhere["candidate_callers"] == []
