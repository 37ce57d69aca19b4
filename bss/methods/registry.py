"""The built-in methods, and what each needs. The library, the command and sweeps all read this."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

from ..checks import signature


@dataclass(frozen=True)
class Method:
    """The defaults describe a method of your own."""

    name: str
    module: str | None = None
    """Under `bss.methods`. It is imported on first use, and has a function of this name."""
    synchronised: bool = False
    """Clocks and gains are corrected first, unless the caller says otherwise."""
    bridges_gaps: bool = False
    """It can use a channel that starts late or stops early."""
    finds_talkers: bool = False
    """It counts them, follows known turns, and takes a single one too."""
    two_stage: bool = False
    """Its module has `analyse`, which stops before the alignment."""
    time_varying: bool = False
    """Its masks or filters fit the one recording alone."""

    def load(self, name: str | None = None) -> Any:
        """Its function, or another of its module."""
        return getattr(import_module(f"bss.methods.{self.module}"), name or self.name)

    def check_follows_turns(self) -> None:
        if not self.finds_talkers:
            raise ValueError(f"{self.name} cannot follow turns: use {DEFAULT_METHOD}")


DEFAULT_METHOD = "fullrank"
METHODS = {
    method.name: method
    for method in (
        Method(
            "fullrank",
            "fullrank",
            synchronised=True,
            bridges_gaps=True,
            finds_talkers=True,
            time_varying=True,
        ),
        Method("sawada2007", "sawada2007", two_stage=True, time_varying=True),
        Method("duet", "duet", time_varying=True),
        Method("ica", "ica"),
        Method("fdica", "fdica", two_stage=True),
        Method("auxiva", "peers"),
        Method("ilrma", "peers"),
        Method("fastmnmf2", "peers", time_varying=True),
        Method("delay_and_sum", "beamforming"),
        Method("mvdr", "beamforming"),
    )
}


def find_method(method: str | Callable[..., Any]) -> Method:
    """By name or by function, with any options bound to it."""
    if not callable(method):
        if method not in METHODS:
            raise ValueError(f"unknown method {method!r}: use one of {', '.join(METHODS)}")
        return METHODS[method]
    code = method
    while isinstance(code, partial):
        code = code.func
    if (known := METHODS.get(getattr(code, "__name__", ""))) and known.load() is code:
        return known
    return Method(getattr(method, "__name__", type(method).__name__))


def check_options(function: Callable[..., Any], options: dict[str, Any]) -> None:
    """Refuse options that a method does not take, naming those it does."""
    accepted = signature(function)
    try:
        accepted.bind(None, **options)
    except TypeError as error:
        known = ", ".join(list(accepted.parameters)[1:]) or "none"
        raise ValueError(f"the method {error}; its options are: {known}") from None
