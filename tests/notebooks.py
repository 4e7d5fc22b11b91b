"""Small Jupyter notebooks, as text."""

import json


def code(source, **members):
    cell = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
    return cell | {"source": source.splitlines(True)} | members


def notebook(*cells, language="python", indent=1, ensure_ascii=False):
    cells = [code(cell) if isinstance(cell, str) else cell for cell in cells]
    whole = {"cells": cells, "metadata": {"language_info": {"name": language}}, "nbformat": 4}
    return json.dumps(whole, indent=indent, ensure_ascii=ensure_ascii) + "\n"
