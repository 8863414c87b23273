"""The list of commands. Each is imported only when it runs, or when its help is shown."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import Any, cast

import typer
from typer.core import TyperGroup

# In the order of the help: each name, and its function or group in this package.
_COMMANDS = {
    "open": "dashboard.open_study",
    "inspect": "importing.inspect",
    "search": "importing.search",
    "suggest": "suggest.suggest",
    "analyze": "analyze.analyze",
    "add": "analyze.add",
    "apply": "analyze.apply",
    "versions": "studies.versions",
    "list": "studies.list_studies",
    "rename": "studies.rename",
    "delete": "studies.delete",
    "restore": "studies.restore",
    "columns": "columns.columns",
    "duplicates": "duplicates.duplicates",
    "screen": "screening.screen",
    "neighbors": "neighbors.neighbors",
    "characteristics": "characteristics.characteristics",
    "evidence": "evidence.evidence",
    "overview": "overview.overview",
    "audit": "audit.audit",
    "teach": "audit.teach",
    "history": "history.history",
    "findings": "findings.findings",
    "themes": "themes.themes",
    "summarize": "summaries.summarize",
    "headlines": "summaries.headlines",
    "drivers": "drivers.drivers",
    "trends": "drivers.trends",
    "standouts": "drivers.standouts",
    "topics": "topics.topics",
    "connectives": "connectives.connectives",
    "export": "export.export",
    "import-spans": "corrections.import_spans",
    "export-spans": "corrections.export_spans",
    "learn": "corrections.learn",
    "roll-back": "corrections.roll_back",
    "save-lens": "corrections.save_lens",
    "train": "train.app",
}


class LazyGroup(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = ChainMap(self.commands, cast(Any, _Commands()))


class _Commands(Mapping[str, Any]):
    def __getitem__(self, name: str) -> Any:
        return _load(name)

    def __iter__(self) -> Iterator[str]:
        return iter(_COMMANDS)

    def __len__(self) -> int:
        return len(_COMMANDS)


@cache
def _load(name: str) -> Any:
    module, _, attribute = _COMMANDS[name].partition(".")
    command = getattr(import_module(f"aspectlens.cli.{module}"), attribute)
    parent = typer.Typer(rich_markup_mode=None)
    if isinstance(command, typer.Typer):
        parent.add_typer(command, name=name)
    else:
        parent.command(name)(command)
    return typer.main.get_group(parent).commands[name]
