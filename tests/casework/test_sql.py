"""The schema will change, so only `casework` may know it, and by the names of its columns."""

import ast
import re

from tests.support import ROOT

STATEMENT = re.compile(
    r"\b(SELECT .* FROM|(INSERT|REPLACE)( OR \w+)? INTO|UPDATE \w+ SET|DELETE FROM|PRAGMA|VACUUM)\b", re.S
)
BY_POSITION = re.compile(r"SELECT \*|INTO \w+\s+(VALUES|SELECT)")


def files_with(pattern):
    return {
        file.relative_to(ROOT)
        for file in (ROOT / "appliance").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and pattern.search(node.value)
    }


def test_sql_stays_in_casework():
    assert {file.parts[1] for file in files_with(STATEMENT)} == {"casework"}


def test_columns_are_named():
    assert files_with(BY_POSITION) == set()
