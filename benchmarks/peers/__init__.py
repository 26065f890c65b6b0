"""This project beside the tools that would be used instead, one race a module."""
