"""The `hostlib` command."""

from hostlib.cli.dispatch import main

__all__ = ["main"]
