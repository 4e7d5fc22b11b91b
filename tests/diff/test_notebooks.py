"""Jupyter notebooks: on the wire, and as people read them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hostlib
from tests.notebooks import code, notebook
from tests.support import checked_diff, describe

LOAD = 'rows = load("sales.csv")\nrows = clean(rows, strict=True)'
FIT = "def fit(rows):\n    return train(rows, epochs=20)"
PLOT = "plot(model, title='Fit')\nsave(model)"


def prose(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source.splitlines(True)}


def printed(text):
    return [{"name": "stdout", "output_type": "stream", "text": [text]}]


def diff_of(before, after):
    return checked_diff("ipynb", before, after)


def reviewed(before, after):
    return hostlib.review_diff(files=[hostlib.FileChange("a.ipynb", before, after)], jobs=0)


def shown(before, after, format="terminal"):
    return hostlib.render_review(reviewed(before, after), format, context=0).splitlines()


def test_an_edit_is_one_token_in_the_files_own_bytes():
    before, after = notebook(LOAD, FIT), notebook(LOAD.replace("sales", "costs"), FIT)
    diff = hostlib.diff_text(before, after, path_b="a.ipynb")
    assert (diff.language, describe(diff)) == ("ipynb", ["sales.csv -> costs.csv"])
    assert before[diff.changes[0].before.start_byte :].startswith('sales.csv\\")')


def test_the_json_around_a_new_line_is_marked_too():
    diff = diff_of(notebook("a()"), notebook("a()\nb()"))
    assert describe(diff) == ['+\\n",\n    "', "+b()"]
    assert diff.changes[0].node_kind == "escape_sequence"


@pytest.mark.parametrize(
    ("before", "after", "classification"),
    [
        ("f(a,b)", "f(a, b)", "formatting_only"),
        ("%matplotlib inline\nf(a,b)", "%matplotlib inline\nf(a, b)", "formatting_only"),
        ("f()  # Once.", "f()  # Twice.", "comments_only"),
        ("if a:\n  b\n  c", "if a:\n  b\nc", "changed"),
        ("a\nb", "a\n b", "changed"),
        ("!rm -r a/b", "!rm -r a/ b", "changed"),
        (
            '!a\nb = """\n%s"""\nc = """\nd+e\n%s"""',
            '!a\nb = """\n%s"""\nc = """\nd + e\n%s"""',
            "changed",
        ),
        ("%%bash\na=b", "%%bash\na = b", "changed"),
        ("f('a b')", "f('a  b')", "changed"),
        ("a\nb", "a\n\nb", "changed"),
        (prose("Some  words"), prose("Some words"), "formatting_only"),
        (prose("a\nb"), prose("a  \nb"), "changed"),
    ],
)
def test_a_cell_has_its_languages_rules(before, after, classification):
    assert diff_of(notebook(before), notebook(after)).classification == classification


def test_the_kernel_names_the_language():
    before, after = (notebook(source, language="R") for source in ("a<-1", "a< -1"))
    assert diff_of(before, after).changed
    assert not diff_of(before, notebook("a <- 1", language="R")).changed


def test_the_layout_of_the_json_is_layout():
    assert diff_of(notebook(LOAD, FIT), notebook(LOAD, FIT, indent=None)).formatting_only


@pytest.mark.parametrize(
    ("after", "kinds"),
    [
        ((LOAD, PLOT), ["delete"]),
        ((LOAD, FIT, PLOT, "done()"), ["insert"]),
        ((FIT, LOAD, PLOT), ["move"]),
        ((FIT, PLOT, LOAD.replace("True", "False")), ["move", "replace"]),
    ],
)
def test_cells_come_go_and_move_whole(after, kinds):
    changes = diff_of(notebook(LOAD, FIT, PLOT), notebook(*after)).changes
    assert [change.kind for change in changes if change.node_kind != ","] == kinds


def test_a_statement_that_goes_to_another_cell_and_is_edited_is_a_move():
    mover = "model = train_model(features, labels, epochs=20, verbose=True)\n"
    first = "".join(f"feature_{n} = load(path, column_{n}, dtype=float)\n" for n in range(6))
    second = "".join(f"print(evaluate(holdout, metric_{n}), flush=True)\n" for n in range(6))
    diff = diff_of(
        notebook(first + mover, second), notebook(first, second + mover.replace("20", "35"))
    )
    own = [change for change in diff.changes if change.node_kind != "escape_sequence"]
    assert [change.kind for change in own if change.after] == ["move", "replace"]


def test_cells_pair_by_their_source_and_not_by_ids_that_were_renumbered():
    def numbered(*sources):
        return notebook(*(code(source, id=str(n)) for n, source in enumerate(sources)))

    lines = shown(numbered(LOAD, FIT), numbered(PLOT, LOAD, FIT))
    assert [line for line in lines if "[-" in line] == []


def test_a_cell_that_is_split_keeps_its_code():
    lines = shown(notebook(f"{LOAD}\n{PLOT}"), notebook(LOAD, PLOT))
    assert [line.split("+ ", 1)[1] for line in lines if " + " in line] == ["── code cell ──"]
    assert not any(" - " in line or "moved" in line for line in lines)


def test_a_broken_cell_costs_only_itself_its_structure():
    diff = diff_of(notebook(LOAD, "f(a,b)"), notebook(LOAD.removesuffix(")"), "f(a, b)"))
    assert describe(diff) == ["-)"]


@pytest.mark.parametrize(
    "text",
    [
        '{"worksheets": [41]}',
        '{"cells": [41]}',
        '{"cells": [{"source": 41}]}',
        '{"cells": [{"a": 41, "a": 1}]}',
        "[41]",
    ],
)
def test_other_json_is_compared_and_shown_as_json(text):
    after = text.replace("41", "42")
    assert describe(diff_of(text, after)) == ["41 -> 42"]
    assert "{+42+}" in shown(text, after)[-1]


class TestReading:
    def test_cells_are_source_with_the_files_line_numbers(self):
        after = notebook(LOAD, FIT.replace("20", '"all"'))
        row = next(n for n, line in enumerate(after.split("\n"), 1) if "epochs" in line)
        assert shown(notebook(LOAD, FIT), after) == [
            "a.ipynb  +1 -1",
            "@@ fit",
            f"{row} -     return train(rows, epochs=[-20-])",
            f'{row} +     return train(rows, epochs={{+"all"+}})',
        ]

    def test_crlf_and_a_bom_change_nothing(self):
        sides = notebook(LOAD), notebook(LOAD.replace("True", "None"))
        assert shown(*("\ufeff" + side.replace("\n", "\r\n") for side in sides)) == shown(*sides)

    def test_a_run_is_summed_up_and_the_sources_are_said_to_be_the_same(self):
        run = (
            code(LOAD, execution_count=1),
            code(FIT, execution_count=2, outputs=printed("x" * 9000)),
        )
        after = notebook(*run).replace('"nbformat": 4', '"nbformat": 5')
        assert shown(notebook(LOAD, FIT), after) == [
            "a.ipynb  the sources of its cells are the same",
            "Outputs changed in cell 2.",
            "Execution counts changed in cells 1, 2.",
            "Metadata changed in the notebook.",
        ]

    def test_outputs_that_are_cleared_are_told_by_the_cells_new_number(self):
        lines = shown(notebook(code(FIT, outputs=printed("a"))), notebook(LOAD, FIT))
        assert "Outputs changed in cell 2." in lines

    def test_what_is_only_spelled_otherwise_is_folded(self):
        lines = shown(notebook("f('é')"), notebook("f('é')", ensure_ascii=True))
        assert lines[1:] == ["The layout of the source changed in cell 1."]

    def test_a_cell_with_a_nul_is_shown_as_json(self):
        lines = shown(notebook("a = '\0'\nb = 41"), notebook("a = '\0'\nb = 42"))
        assert lines[-1].endswith('"b = {+42+}"')

    def test_a_new_notebook_is_its_cells(self):
        assert shown(None, notebook(prose("# Title")))[-1].endswith(" + # Title")

    @pytest.mark.parametrize("format", ["html", "markdown", "github", "rdjsonl"])
    def test_no_format_shows_the_json(self, format):
        after = notebook(code(LOAD + "\nshow(rows)", outputs=printed("a")))
        review = reviewed(notebook(LOAD), after)
        text = hostlib.render_review(review, format, context=0, expand=True, all_comments=True)
        assert "show(rows)" in text and "Outputs changed" in text and "output_type" not in text

    def test_a_view_is_of_the_file_unless_cells_are_asked_for(self):
        review = reviewed(notebook("a"), notebook("b"))
        assert review.view(review.files[0]).lines(1)[0] == "{"
        assert review.view(review.files[0], as_cells=True).lines(1) == ["── code cell ──", "b"]


def test_a_function_goes_from_a_notebook_to_a_module():
    files = [
        hostlib.FileChange("a.ipynb", notebook(LOAD, FIT), notebook(LOAD)),
        hostlib.FileChange("model.py", None, FIT + "\n"),
    ]
    [move] = hostlib.review_diff(files=files, jobs=0).cross_file_moves
    assert (move.name, move.changes) == ("fit", ())


LINES = [
    *LOAD.split("\n"),
    *PLOT.split("\n"),
    FIT,
    "",
    "# é 😀",
    "!ls",
    "a = (",
    "b = 1 \\",
    "\tc\r",
]
sources = st.lists(st.sampled_from(LINES), max_size=4).map("\n".join)
cells = st.one_of(
    sources.map(code), sources.map(prose), sources.map(lambda s: code("") | {"source": s})
)
notebooks = st.builds(
    lambda own, indent, is_ascii: notebook(*own, indent=indent, ensure_ascii=is_ascii),
    st.lists(cells, max_size=3),
    st.sampled_from([1, None]),
    st.booleans(),
)


@settings(max_examples=150)
@given(notebooks, notebooks)
def test_no_edit_is_missed_and_each_is_told(before, after):
    diff = diff_of(before, after)
    assert len(shown(before, after)) > 1 or not diff.changed


def is_approved(before, after, kernel=None, **members):
    sides = (json.loads(notebook(code(source, **members))) for source in (before, after))
    metadata = {} if kernel is None else {"metadata": kernel}
    return not diff_of(*(json.dumps(side | metadata, indent=1) for side in sides)).changed


class TestCellsThatAreNotPlainlyPython:
    @pytest.mark.parametrize(
        ("before", "after"),
        [
            ("!env \\\n  X=1\n", "!env \\\n  X = 1\n"),
            ("%run a.py \\\n  --n \\\n  x=1\n", "%run a.py \\\n  --n \\\n  x = 1\n"),
            ("%%time\n%%bash\nX=1\n", "%%time\n%%bash\nX = 1\n"),
            ("%%capture\n\n%%writefile .env\nX=1\n", "%%capture\n\n%%writefile .env\nX = 1\n"),
            ("%sh\nX=1\n", "%sh\nX = 1\n"),
            ("ls -l", "ls - l"),
            ("cd /tmp", "cd / tmp"),
            ("tree -d", "tree - d"),
            ("pwd", "# Where?\npwd"),
        ],
    )
    def test_text_for_a_shell_is_never_layout(self, before, after):
        assert not is_approved(before, after)

    @pytest.mark.parametrize(
        "source",
        ["%%time\nx = f(a,b)", "!ls \\\n  -l\nx = f(a,b)", "time.sleep(a,b)", "run = f(a,b)"],
    )
    def test_python_beside_it_still_is(self, source):
        assert is_approved(source, source.replace(",", ", "))

    @pytest.mark.parametrize(
        ("kernel", "is_python"),
        [
            ({}, True),
            ({"kernelspec": {"name": "python3"}}, True),
            ({"kernelspec": {"name": "conda-env-lab-py", "language": "python"}}, True),
            ({"kernelspec": {"name": "bash"}}, False),
            ({"kernelspec": {"name": "unheard-of"}}, False),
            ({"kernelspec": {"name": "bash", "language": "python"}}, False),
            ({"kernelspec": {"language": "bash"}, "language_info": {"name": "python"}}, False),
        ],
    )
    def test_every_sign_of_the_kernel_must_say_python(self, kernel, is_python):
        assert is_approved("X=1\n", "X = 1\n", kernel) == is_python

    def test_another_kernel_has_its_own_rules_and_its_own_commands(self):
        r, julia = {"kernelspec": {"name": "ir"}}, {"kernelspec": {"language": "julia"}}
        assert is_approved("x<-1\n", "x <- 1\n", r) and not is_approved("x<-1\n", "x < -1\n", r)
        assert not is_approved(";X=1\n", ";X = 1\n", julia)

    @pytest.mark.parametrize(
        "metadata", [{"vscode": {"languageId": "shellscript"}}, {"language": "sql"}]
    )
    def test_a_cell_may_name_a_language_of_its_own(self, metadata):
        assert not is_approved("X=1\n", "X = 1\n", metadata=metadata)
        assert is_approved("X=1\n", "X = 1\n", metadata={"vscode": {"languageId": "python"}})


class TestLargeOutputs:
    @staticmethod
    def run(number, output, indent=1, epochs=20):
        cells = [code(f"x = fit(epochs={epochs})", outputs=[output(number)]), code(PLOT)]
        return notebook(*cells, indent=indent)

    @pytest.mark.parametrize(
        ("output", "indent"),
        [
            (lambda run: {"data": {"image/png": f"iVBOR{run}" * 200_000}}, 1),
            (lambda run: {"text": [f'] "loss" {run}.{n}\n' for n in range(60_000)]}, 1),
            (lambda run: {"data": {"x": [[run, n + 0.123456789] for n in range(60_000)]}}, None),
        ],
        ids=["picture", "log", "numbers"],
    )
    def test_they_count_towards_no_limit(self, output, indent):
        sides = self.run(1, output, indent), self.run(2, output, indent, epochs=35)
        files = [hostlib.FileChange("a.ipynb", *sides)]
        review = hostlib.review_diff(files=files, jobs=0, max_bytes=10_000, max_nodes=1000)
        text = hostlib.render_review(review, "llm")
        assert "Outputs changed in cell 1." in text and "{+35+}" in text and len(text) < 1000

    @pytest.mark.parametrize("edit", [("a b 7\\n", "a b 8\\n"), ("a b 7\\n", "a  b 7\\n")])
    def test_they_are_still_compared(self, edit):
        before = self.run(1, lambda _: {"text": [f"a b {n}\n" for n in range(80_000)]})
        assert diff_of(before, before.replace(*edit)).changed

    def test_a_log_that_is_all_new_is_one_change(self):
        def log(run):
            return {"text": [f"loss {run}.{n}\n" for n in range(50)]}

        assert len(diff_of(self.run(1, log), self.run(2, log)).changes) == 1
