"""KLaR Explorer: the links most likely missing from a biomedical knowledge graph."""

from typing import TYPE_CHECKING, Any

from kg_core.errors import UserError

if TYPE_CHECKING:
    from klar_explorer.explorer import Explorer

__all__ = ["Explorer", "UserError"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `klar --help` does not wait for PyTorch.
    if name == "Explorer":
        from klar_explorer.explorer import Explorer

        return Explorer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
