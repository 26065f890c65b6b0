"""Keeps in the page's address the text that Streamlit's own binding cannot: selections and long lists."""

import hashlib
import re

import streamlit as st

from kg_core.archive import replacing
from kg_core.locations import home

_MAX_LENGTH = 1500  # servers and mail programs cut long addresses off
_SAVED = re.compile(r"saved-[0-9a-f]{32}")


def recall(key: str) -> str:
    """The text under this key, which a new visit takes from the address."""
    if key not in st.session_state:
        st.session_state[key] = _expand(st.query_params.get(key, ""))
    return str(st.session_state[key])


def publish(key: str, text: str) -> None:
    if not text:
        if key in st.query_params:
            del st.query_params[key]
    elif st.query_params.get(key) != (short := _shorten(text)):
        st.query_params[key] = short


def _shorten(text: str) -> str:
    if len(text) <= _MAX_LENGTH:
        return text
    name = f"saved-{hashlib.sha256(text.encode()).hexdigest()[:32]}"
    if not (path := home() / "lists" / name).is_file():
        with replacing(path) as scratch:
            scratch.write_text(text, encoding="utf-8")
    return name


def _expand(text: str) -> str:
    if not _SAVED.fullmatch(text):
        return text
    if (path := home() / "lists" / text).is_file():
        return path.read_text(encoding="utf-8")
    st.toast(
        "This link's list is stored on the computer that made the link. Paste it again.", duration="infinite"
    )
    return ""
