# SPDX-License-Identifier: MIT
"""What a script and its user ask for."""

from collections.abc import Iterable
from dataclasses import dataclass

from .report import Failure

# The element's properties as text, in the order in which they are set.
Settings = dict[str, str]


def merge(*layers: Settings) -> Settings:
    """A later value also comes later, since `kernel` unsets `kernel-location`."""
    merged: Settings = {}
    for layer in layers:
        for name, value in layer.items():
            merged.pop(name, None)
            merged[name] = value
    return merged


def parse_settings(words: Iterable[str]) -> Settings:
    settings: Settings = {}
    for word in words:
        name, equals, value = word.partition("=")
        if word.startswith("--"):
            raise Failure(f"there is no option {name}. --help lists the arguments.")
        if not equals:
            hint = "An argument with spaces needs quotes."
            raise Failure(f'"{word}" is not of the form PROPERTY=VALUE. {hint}')
        settings = merge(settings, {name.replace("_", "-"): value})
    return settings


@dataclass(frozen=True)
class Request:
    arguments: list[str]  # the user's, such as the input and the output
    options: dict[str, float]  # such as --threshold, without the dashes
    preset: list[str]  # the script's own words
    given: Settings  # by the user
    verbose: bool

    @property
    def settings(self) -> Settings:
        return merge(parse_settings(self.preset), self.given)
