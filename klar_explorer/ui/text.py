"""Keeps names as text where Streamlit reads Markdown."""

import re
from collections.abc import Iterable


def plain(text: str) -> str:
    # Streamlit finds links and emoji after it has undone escapes; an invisible word joiner stops that.
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)
    return re.sub(r"(\\:(?=\S)|\\@|www)", "\\1\u2060", escaped)


def as_markdown(message: str) -> str:
    """An error message, with its lines kept and its `commands` set as code."""
    pieces = [f"`{piece}`" if index % 2 else plain(piece) for index, piece in enumerate(message.split("`"))]
    return "".join(pieces).replace("\n", "  \n")


def bullets(sentences: Iterable[str]) -> str:
    return "\n".join(f"- {plain(sentence)}" for sentence in sentences)


def small(sentences: Iterable[str]) -> str:
    """Those that are not empty, in small type."""
    text = " ".join(filter(None, sentences))
    return text and f":small[{plain(text)}]"
