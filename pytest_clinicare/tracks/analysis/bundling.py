"""Makes a study's reference program into one script, from the statements of `programs` and `program_parts` it uses."""

from __future__ import annotations

import ast
import dataclasses
import functools
import inspect
import math
from pathlib import Path
from typing import NamedTuple

from .mistakes import Mistake
from .study import NamedStudy, module_name

_HERE = Path(__file__).parent


class _Statement(NamedTuple):
    text: str
    defines: frozenset[str]
    uses: frozenset[str]
    is_import: bool = False


def bundle(named: NamedStudy, mistake: Mistake | None = None) -> str:
    """Return a script that stands alone and runs the study, with the mistake if one is given."""
    script = _script(named.family, _as_source(named.study.design))
    if mistake is None:
        return script
    if (count := script.count(mistake.old)) != 1:
        raise ValueError(f"The text that {mistake.id} replaces occurs {count} times in the program of {named.id}.")
    return script.replace(mistake.old, mistake.new)


def _as_source(value: object) -> str:
    if inspect.isfunction(value):
        return value.__name__
    if dataclasses.is_dataclass(value):
        fields = (f"{field.name}={_as_source(getattr(value, field.name))}" for field in dataclasses.fields(value))
        return f"{type(value).__name__}({', '.join(fields)})"
    if isinstance(value, tuple):
        return f"({''.join(f'{_as_source(each)}, ' for each in value).rstrip()})"
    return f'float("{value}")' if isinstance(value, float) and math.isinf(value) else repr(value)


@functools.cache
def _script(family: str, design: str) -> str:
    main = f"def main() -> None:\n    analyse({design})"
    statements = _with_imported(_HERE / "programs" / f"{module_name(family)}.py")
    by_name: dict[str, _Statement] = {}
    for statement in statements:
        for name in statement.defines:
            if by_name.setdefault(name, statement) != statement:
                raise ValueError(f"Two of the modules that the program of {family} uses define {name}. Rename one.")
    needed, waiting = set(), list(_names_in(ast.parse(main)))
    while waiting:
        if (found := by_name.get(waiting.pop())) and found not in needed:
            needed.add(found)
            waiting += found.uses
    kept = [statement for statement in statements if statement in needed]
    imports = "\n".join(["from __future__ import annotations", *sorted(each.text for each in kept if each.is_import)])
    body = [each.text for each in kept if not each.is_import]
    return "\n\n\n".join([imports, *body, main, 'if __name__ == "__main__":\n    main()\n'])


@functools.cache
def _with_imported(path: Path) -> tuple[_Statement, ...]:
    """Return a module's statements, after those of the modules of this package that it imports."""
    source = path.read_text(encoding="utf-8")
    lines, statements = source.split("\n"), []  # type: ignore[var-annotated]
    for node in ast.parse(source).body:
        if isinstance(node, ast.ImportFrom) and node.level:
            imported = path.parents[node.level - 1].joinpath(*str(node.module).split(".")).with_suffix(".py")
            statements += _with_imported(imported)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            start = f"from {node.module} import" if isinstance(node, ast.ImportFrom) else "import"
            for alias in node.names:
                name = alias.asname or alias.name.partition(".")[0]
                statements.append(_Statement(f"{start} {ast.unparse(alias)}", frozenset([name]), frozenset(), True))
        elif defined := _defined_by(node):
            first = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
            statements.append(_Statement("\n".join(lines[first - 1 : node.end_lineno]), defined, _names_in(node)))
    return tuple(dict.fromkeys(statements))


def _defined_by(node: ast.stmt) -> frozenset[str]:
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            return frozenset([node.name])
        case ast.Assign():
            return frozenset().union(*map(_names_in, node.targets))
        case ast.AnnAssign():
            return _names_in(node.target)
    return frozenset()


def _names_in(node: ast.AST) -> frozenset[str]:
    return frozenset(each.id for each in ast.walk(node) if isinstance(each, ast.Name))
