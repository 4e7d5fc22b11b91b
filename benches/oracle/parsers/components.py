"""Oracles for the files that hold several languages: components, templates and notebooks."""

import json
import re
from collections.abc import Callable
from typing import Final

from benches.oracle.parsers import building, data, dumps, markup, served
from benches.oracle.parsers.language import MARKUP, SLASHES, Language
from benches.oracle.parsers.server import Server
from benches.oracle.parsers.tools import PROGRAMS, Command, installed, pipe


@Server
def compilers() -> Command:
    return "node", PROGRAMS / "components.js", installed("node_modules/@babel/parser").parents[1]


@Server
def erb() -> Command:
    return "ruby", "-W0", PROGRAMS / "template.rb"


def style(language: str | None, text: str) -> object:
    if language in (None, "css", "postcss"):
        return markup.css("a.css", text)
    if language == "ts":
        return served.babel("a.ts", text)
    return building.node(f"a.{language}", text) if language in ("scss", "less") else text.split()


def by(server: Server, package: str | None = None) -> Callable[[str, str], object]:
    """The code as its compiler reads it, and the page and the styles as a browser does."""

    def oracle(name: str, text: str) -> object:
        if package:
            installed(f"node_modules/{package}")
        parts = json.loads(server(name, text))
        styles = [style(*each) for each in parts["styles"]]
        front = data.yaml(name, parts.get("front", ""))
        return parts["code"], markup.html(name, parts.get("page", "")), styles, front

    return oracle


def notebook(name: str, text: str) -> object:
    """Code cells as IPython turns them into Python, and Markdown cells as a page."""
    from IPython.core.inputtransformer2 import TransformerManager

    found = json.loads(text.encode(), parse_float=str)
    for cell in found["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "code":
            cell["source"] = dumps.python("a.py", TransformerManager().transform_cell(source))
        else:
            cell["source"] = markup.markdown(name, source)
    return found


def jsonc(name: str, text: str) -> object:
    """By the parser of VS Code's settings."""
    script = (
        "const errors = [], text = fs.readFileSync(0, 'utf8');"
        "const { parse } = require(process.argv[1]);"
        "console.log(JSON.stringify(parse(text, errors, { allowTrailingComma: true })));"
        "process.exitCode = errors.length ? 1 : 0"
    )
    plain = pipe(("node", "-e", script, installed("node_modules/jsonc-parser")), text)
    return data.json_value(name, plain)


def json_lines(name: str, text: str) -> object:
    return [data.json_value(name, line) for line in re.split("\r?\n", text.removesuffix("\n"))]


def prettier_with(plugin: str | None) -> dict[str, Callable[[str, str], str]]:
    def reformat(name: str, text: str) -> str:
        options = ["--print-width=60", "--tab-width=3", "--quote-props=preserve"]
        options += ["--single-quote"] * (text.count("'") > text.count('"') / 4)
        options += ["--no-semi"] * (";\n" not in text)
        options += ["--trailing-comma=" + ("all" if re.search(r",\s*[]})]", text) else "none")]
        options += [f"--plugin={installed(f'node_modules/{plugin}')}"] if plugin else []
        program = installed("node_modules/.bin/prettier")
        return pipe((program, "--no-config", *options, "--stdin-filepath", name), text)

    return {"prettier-components": reformat}


LANGUAGES: Final = {
    "vue": Language("*.vue", by(compilers, "@vue/compiler-sfc"), MARKUP, prettier_with(None)),
    "svelte": Language(
        "*.svelte",
        by(compilers, "svelte"),
        MARKUP,
        prettier_with("prettier-plugin-svelte/plugin.js"),
    ),
    "astro": Language(
        "*.astro",
        by(compilers, "@astrojs/compiler"),
        MARKUP,
        prettier_with("prettier-plugin-astro/dist/index.js"),
    ),
    "mdx": Language("*.mdx", by(compilers, "@mdx-js/mdx"), None),
    "erb": Language("*.html.erb", by(erb), MARKUP),
    "ipynb": Language("*.ipynb", notebook, None),
    "jsonc": Language("*.jsonc tsconfig*.json", jsonc, SLASHES),
    "jsonl": Language("*.jsonl", json_lines, None),
}
