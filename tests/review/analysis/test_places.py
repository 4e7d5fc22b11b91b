"""What a review calls the place of a change, and a thing that moved."""

import pytest

import hostlib

WORKFLOW = """\
jobs:
  test:
    steps:
      - uses: actions/checkout@v4
        with:
          depth: %s
      - run: make %s
      - name: "Upload it"
        with: {name: logs, days: %s}
"""


def review(*files):
    return hostlib.review_diff(files=[hostlib.FileChange(*file) for file in files], jobs=0)


def places(path, template):
    """Those of the changes, when each `%s` goes from 1 to 2."""
    [file] = review((path, template.replace("%s", "1"), template.replace("%s", "2"))).files
    return [note.definition for note in file.notes]


@pytest.mark.parametrize(
    ("path", "template", "expected"),
    [
        (
            "a.yml",
            WORKFLOW,
            [
                "jobs.test.steps[checkout].with.depth",
                "jobs.test.steps[1].run",
                "jobs.test.steps[Upload it].with.days",
            ],
        ),
        ("a.yml", "kind: Job\na: 0\n---\nkind: Service\nports: [%s]\n", ["[Service].ports"]),
        (
            "a.json",
            '{"a": {"b.c": [0, %s]}, "d": [{"e": {"id": "x"}, "f": %s}]}',
            ["a.b.c", "d[0].f"],
        ),
        ("a.jsonl", '{"id": "x", "n": 0}\n{"id": "y", "n": %s}\n', ["[y].n"]),
        (
            "a.toml",
            '[tool.ruff]\na = { b = %s }\n[[package]]\nname = "c"\nversion = %s\n',
            ["tool.ruff.a.b", "package[c].version"],
        ),
        ("a.md", "---\nsidebar:\n  order: %s\n---\n# A\n", ["sidebar.order"]),
        (
            "a.md",
            "# Title\n\n%s\n\n## Use\n\n### [On Linux](https://a.example)\n\n#### Flags\n\n```py\ndef f(): %s\n```\n",
            ["Title", "On Linux > Flags"],
        ),
        (
            "pom.xml",
            "<project><artifactId>a</artifactId>\n<dependency><artifactId>b</artifactId><version>%s</version></dependency></project>",
            ["project.dependency[b].version"],
        ),
        (
            "a.csproj",
            '<Project><PackageReference Include="A.B" Version="%s"/></Project>',
            ["Project.PackageReference[A.B].Version"],
        ),
        (
            "a.tf",
            'resource "queue" "jobs" {\n  tags = { a = %s }\n  rule {\n    b = [{ name = "c", d = %s }]\n  }\n}\nvariable "e" {\n  default = %s\n}\n',
            ["queue.jobs.tags.a", "queue.jobs.rule.b[c].d", "variable.e.default"],
        ),
        ("tox.ini", "[flake8]\nwidth = %s\n", ["flake8.width"]),
        ("a.properties", "server.port=%s\n", ["server.port"]),
        ("go.mod", "module a\n\nrequire (\n\tb.example/c v1.%s.0\n)\n", ["b.example/c"]),
        ("a.dart", "int f() => %s;\nclass A {\n  void g() { h(%s); }\n}\n", ["f", "A.g"]),
        ("a.css", ".a { .b { z-index: %s } }", [".a .b"]),
    ],
)
def test_a_change_has_a_place(path, template, expected):
    assert places(path, template) == expected


def test_a_new_entry_is_its_own_place():
    [file] = review(("a.json", '{"a": {"b": 1}}', '{"a": {"c": 2, "b": 1}}')).files
    assert [note.definition for note in file.notes] == ["a.c"]


@pytest.mark.parametrize(
    ("path", "template"),
    [
        ("a.json", '{"level": ' * 300 + '{"last": %s}' + "}" * 300),
        ("a.md", f"# A\n## {'word ' * 40}\n### last\n%s\n"),
    ],
    ids=["keys", "headings"],
)
def test_a_long_path_is_cut_and_keeps_its_end(path, template):
    [place] = places(path, template)
    assert len(place) <= 160 and "…" in place and place.endswith("last")


@pytest.mark.parametrize(
    ("suffix", "kept", "moved", "description"),
    [
        (
            "md",
            "| A | B |\n|---|---|\n| c | d |\n",
            "| The first of several words | and then a good many more of them, to be sure |\n",
            "a table row",
        ),
        (
            "yml",
            "a: 1\n",
            "deploy:\n  target: production\n  strategy: rolling update\n  replicas: twelve\n",
            "`deploy`",
        ),
    ],
)
def test_a_move_is_named_for_people(suffix, kept, moved, description):
    found = review((f"a.{suffix}", kept + moved, kept), (f"b.{suffix}", kept, kept + moved))
    assert f"Moved {description} from" in hostlib.render_review(found, "markdown")
    assert f"Moved {description} here" in hostlib.render_review(found, "rdjsonl", expand=True)


def test_a_hunk_is_headed_by_the_path_that_its_changes_share():
    text = "service:\n  resource_limits:\n    processor_cores: %s\n    memory_gigabytes: %s\n"
    shown = hostlib.render_review(review(("a.yml", text % (1, 1), text % (2, 2))), "terminal")
    assert "@@ service.resource_limits\n" in shown
