"""argparse, with flags that say which files they name, and that cannot repeat by accident."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from .. import __version__

Args = argparse.Namespace


class Flag(argparse.Action):
    """What `add_argument` makes. It takes two keywords beside argparse's own:

    reads   a function from the flag's value to the files that the command then reads
    writes  the formats (rows of formats.py) that the command may write to the file that it names

    A flag with neither, and with no `type` or `choices`, is taken to name a file that is read. So
    a new flag is guarded by default, and one whose value is only text says `type=str`.
    """

    def __init__(
        self,
        *,
        reads: Callable[[Any], Iterable[str]] | None = None,
        writes: Sequence[str] = (),
        repeats: bool = False,
        **keywords: Any,
    ) -> None:
        super().__init__(**keywords)
        is_undeclared = not (reads or writes or self.type or self.choices or self.nargs == 0)
        self.reads = _the_file_itself if is_undeclared else reads
        self.writes = writes
        self._repeats = repeats
        self._is_given = False

    def __call__(self, parser: object, args: Args, value: object, flag: str | None = None) -> None:
        if self._repeats:
            value = [*(getattr(args, self.dest) or ()), value]
        elif self._is_given:  # argparse would keep the last, and say nothing
            raise argparse.ArgumentError(self, "is given twice; a command takes one")
        self._is_given = True
        setattr(args, self.dest, self.const if self.nargs == 0 else value)

    def files_read(self, args: Args) -> list[str]:
        value = getattr(args, self.dest)
        values = value if isinstance(value, list) else [value]
        return [file for one in values for file in self.reads(one)] if self.reads else []


def _the_file_itself(name: str | None) -> list[str]:
    return [name] if name else []


class Parser(argparse.ArgumentParser):
    """It parses one command line. `flags` has all that were declared, given or not."""

    def __init__(self, prog: str, description: str, epilog: str = "") -> None:
        # A fixed width spares every start the import of shutil.
        formatter = partial(argparse.RawDescriptionHelpFormatter, width=100, max_help_position=32)
        super().__init__(prog, None, description, epilog, formatter_class=formatter)
        self.flags: list[Flag] = []
        self.register("action", None, self._flag)
        self.register("action", "store", self._flag)
        self.register("action", "append", partial(self._flag, repeats=True))
        self.register(
            "action", "store_true", partial(self._flag, nargs=0, const=True, default=False)
        )
        self.add_argument("--version", action="version", version=f"purecrf {__version__}")

    def _flag(self, **keywords: Any) -> Flag:
        self.flags.append(Flag(**keywords))
        return self.flags[-1]
