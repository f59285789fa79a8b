"""The build imports the plugin and saves the memory. Each call starts from that, without the library's files."""

import ast
import gc
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType

# The standard library imports these only on first use.
_CODECS = "ascii latin_1 cp437 cp1252 utf_8_sig utf_16 utf_16_be utf_16_le utf_32 idna punycode unicode_escape"
_ON_FIRST_USE = [
    "_strptime",
    "copyreg",
    "heapq",
    "unicodedata",
    "warnings",
    *(f"encodings.{c}" for c in _CODECS.split()),
]
_NOT_READ = {*sys.stdlib_module_names, "mortise_sdk", "wit_world", "componentize_py_async_support"}


def prepare(plugin: ModuleType) -> None:
    for name in _ON_FIRST_USE:
        import_module(name)
    _import_what_functions_import(Path(plugin.__file__ or "").parent)
    # A collection in a call would write to every object's page, which the host must then reset.
    gc.collect()
    gc.freeze()


def _import_what_functions_import(plugin_folder: Path) -> None:
    seen: set[str] = set()
    while new := [name for name in sys.modules if name not in seen and name.partition(".")[0] not in _NOT_READ]:
        seen.update(new)
        for name in new:
            module = sys.modules[name]
            file = Path(getattr(module, "__file__", None) or "")
            if file.suffix != ".py" or not file.is_file():
                continue
            for wanted in _imported_in_functions(file, module.__package__):
                # What a dependency imports late from other packages is optional, and often large.
                package = wanted.partition(".")[0]
                if file.is_relative_to(plugin_folder) or package in (name.partition(".")[0], *sys.stdlib_module_names):
                    # It may be a function's name, or not exist here. The import statement says so if it ever runs.
                    with suppress(Exception):
                        import_module(wanted)


def _imported_in_functions(file: Path, package: str | None) -> Iterator[str]:
    functions = (
        n for n in ast.walk(ast.parse(file.read_bytes())) if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)
    )
    for node in (node for function in functions for node in ast.walk(function)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                parent = resolve_name("." * node.level + (node.module or ""), package)
                yield from (parent, *(f"{parent}.{alias.name}" for alias in node.names))
