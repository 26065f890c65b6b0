"""Streamlit widgets and charts: the only package code that imports Streamlit."""
