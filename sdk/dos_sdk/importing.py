"""Importing an author's bot.py, so that the imports and pickles that work at home work here."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

_SCRIPT = "bot"
_INIT = "__init__.py"


def import_script(script: Path) -> ModuleType:
    """Imports the file as the module `bot`. Given as owl/bot.py, it may be `owl.bot` too."""
    in_package = script.parent.name and (
        script.with_name(_INIT).is_file() or "src" in script.parts[-3:-1]
    )
    script = script.resolve()
    # First, as when Python runs a script. Modules that are loaded by now cannot be shadowed.
    sys.path.insert(0, str(script.parent))
    package = script.parent.name if in_package and _offer_package(script.parent) else _SCRIPT
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _OneModuleForEachFile(package))
    if package == _SCRIPT:
        _stand_in_for_main(_SCRIPT)
        return _import_as_package(script, bool(in_package))
    _stand_in_for_main(f"{package}.{script.stem}")
    module = sys.modules[_SCRIPT] = import_module(f"{package}.{script.stem}")
    return module


def _offer_package(folder: Path) -> bool:
    """Put the folder's parent on the path. False if its name does not lead to it even then."""
    name = folder.name
    if not name.isidentifier() or name in (_SCRIPT, *sys.modules) or (folder / _SCRIPT).is_dir():
        return False
    sys.path.insert(1, str(folder.parent))
    spec = find_spec(name)
    return spec is not None and str(folder) in (spec.submodule_search_locations or ())


def _import_as_package(script: Path, in_package: bool) -> ModuleType:
    """Imports the script as `bot`, so that it also stands for a folder of that name.

    It stands for its own folder too, so that relative imports find the files beside it.
    """
    folders = [folder for folder in (script.with_name(_SCRIPT), script.parent) if folder.is_dir()]
    module = _new_package(script, folders)
    # As in Python, a package's __init__.py runs first, but not one beside a plain script.
    packages = [folder for folder in folders if in_package or folder != script.parent]
    if inits := [folder / _INIT for folder in packages if (folder / _INIT).is_file()]:
        package = sys.modules[_SCRIPT] = _new_package(inits[0], folders)
        _run(package)
        if imported := sys.modules.get(f"{_SCRIPT}.{script.stem}"):
            return imported
        for name, value in vars(package).items():
            vars(module).setdefault(name, value)
    sys.modules[_SCRIPT] = module
    _run(module)
    return module


def _new_package(file: Path, folders: Sequence[Path]) -> ModuleType:
    spec = spec_from_file_location(_SCRIPT, file, submodule_search_locations=[*map(str, folders)])
    assert spec is not None
    return module_from_spec(spec)


def _run(module: ModuleType) -> None:
    assert module.__spec__ is not None
    assert module.__spec__.loader is not None
    module.__spec__.loader.exec_module(module)


def _stand_in_for_main(script: str) -> None:
    """Lets `__main__` give the bot's classes, where a pickle from `python bot.py` seeks them."""

    def look_up(name: str) -> Any:
        if name.startswith("__") or script not in sys.modules:
            raise AttributeError(f"module '__main__' has no attribute {name!r}")
        return getattr(sys.modules[script], name)

    vars(sys.modules["__main__"])["__getattr__"] = look_up


class _OneModuleForEachFile:
    """A finder that makes `import weights` and `from . import weights` give the same module.

    Python would run the file twice, with two copies of its classes and its state.
    """

    def __init__(self, package: str) -> None:
        self._prefix = f"{package}."

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        inside = name.startswith(self._prefix)
        twin = sys.modules.get(name.removeprefix(self._prefix) if inside else self._prefix + name)
        spec = PathFinder.find_spec(name, path) if twin and not target else None
        if spec and spec.origin and spec.origin == getattr(twin, "__file__", None):
            return ModuleSpec(name, self, loader_state=twin)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        """Puts the loaded module in sys.modules, from where `import` then takes it."""
        assert module.__spec__ is not None
        sys.modules[module.__name__] = module.__spec__.loader_state
