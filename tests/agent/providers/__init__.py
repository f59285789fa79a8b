"""Mocks of the three model APIs, which refuse what the real ones refuse."""

from .anthropic import Anthropic
from .completions import Completions
from .provider import KEY, Call, Provider, Say, Seen
from .responses import Responses

PROVIDERS: list[type[Provider]] = [Anthropic, Responses, Completions]

__all__ = ["KEY", "PROVIDERS", "Anthropic", "Call", "Completions", "Provider", "Responses", "Say", "Seen"]
