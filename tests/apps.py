"""The pages, run without a browser."""

import streamlit as st
from streamlit.testing.v1 import AppTest

from kg_core.locations import BUNDLE


def page(name=None, /, **parameters):
    st.cache_resource.clear()
    app = AppTest.from_file(str(BUNDLE / "app.py"), default_timeout=120)
    if name:
        app.switch_page(f"pages/{name}.py")
    app.query_params.update(parameters)
    assert not app.run().exception
    return app


def said(elements):
    """The elements' text, without Markdown's escapes."""
    return "\n".join(element.value for element in elements).replace("\\", "").replace("\u2060", "")


def shown(app):
    return app.dataframe[0].value["candidate_name"].tolist()
