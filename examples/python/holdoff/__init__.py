"""holdoff for `requests`, on the same plugin that PHP uses. See the README beside this package."""

from .adapter import HoldoffAdapter, HoldoffError, call_options, outcome
from .plugin import Plugin, PluginTrap

__all__ = ["HoldoffAdapter", "HoldoffError", "Plugin", "PluginTrap", "call_options", "outcome"]
