"""Builds each component once for all the test processes, and leaves its machine code in one cache."""

import fcntl
import os
import shutil
from pathlib import Path

import packaging
from harness.host import REPO, run, shared_code_cache

SAMPLERS = Path(__file__).with_name("samplers")
RUST = REPO / "tests/fixtures/sampler"


class Workshop:
    def __init__(self, folder):
        self.folder = folder
        self.env = {"MORTISE_CODE_CACHE": shared_code_cache(folder)}

    def mortise(self, *arguments, **env):
        return run(*arguments, data=self.folder / "data", env={**os.environ, **self.env, **env})

    def sampler(self, language):
        if language == "rust":
            return RUST
        plugin = self.folder / f"a sampler 表 in {language}"
        with (self.folder / f"{language}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not plugin.exists():
                shutil.copytree(SAMPLERS / language, plugin)
                shutil.copy(RUST / "manifest.json", plugin)
                install_dependency(plugin, language)
                built = self.mortise("build", plugin)
                assert built.returncode == 0, built.stdout + built.stderr
                assert "calls will be slower" not in built.stderr
        return plugin


def install_dependency(plugin, language):
    """Puts a package that the tests have where pip or npm would."""
    if language == "python":
        shutil.copytree(Path(packaging.__file__).parent, plugin / ".venv/lib/python3.11/site-packages/packaging")
        (plugin / ".venv/pyvenv.cfg").touch()
    else:
        shutil.copytree(REPO / "tests/node_modules/zod", plugin / "node_modules/zod")
