"""KLaR Explorer: the links most likely missing from a biomedical knowledge graph."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kg_core.errors import UserError

if TYPE_CHECKING:
    from klar_explorer.explorer import Explorer
    from klar_explorer.exports.tables import save_table
    from klar_explorer.importing import preview_import
    from klar_explorer.studies.cases import Module

__all__ = ["Explorer", "Module", "UserError", "preview_import", "save_table"]
_HOMES = {
    "Explorer": "explorer",
    "Module": "studies.cases",
    "preview_import": "importing",
    "save_table": "exports.tables",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `klar --help` does not wait for PyTorch.
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
