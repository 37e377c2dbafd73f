"""The setuptools command that adds pri_msgs and the ROS 2 executables to an installation."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import cast

from setuptools import Distribution
from setuptools.command.build import build
from setuptools.command.build_ext import build_ext

from pri_build import messages
from pri_build.toolchain import reason_to_skip_messages

# Colcon runs `setup.py install` or `setup.py develop`, where pip asks for a wheel.
UNDER_COLCON = not {"install", "develop"}.isdisjoint(sys.argv)

LAUNCHER = """#!/bin/sh
PATH={python_folder}:"$PATH" \\
    exec python3 -P -c 'from {module} import main; raise SystemExit(main())' "$@"
"""


def data_files(
    folder: Path, destination: str, pattern: str = "**/*"
) -> list[tuple[str, list[str]]]:
    """Setuptools' `data_files` entries that install the folder's files under `destination`."""
    return [
        (Path(destination, file.parent.relative_to(folder)).as_posix(), [os.path.relpath(file)])
        for file in sorted(folder.glob(pattern))
        if file.is_file() and "__pycache__" not in file.parts
    ]


class RosDistribution(Distribution):
    """A distribution whose compiled parts and data are known only once it is built."""

    def has_ext_modules(self) -> bool:
        return True

    def has_data(self) -> bool:
        # An editable install looks for this name before it installs data files.
        return True


class BuildRosParts(build_ext):
    """Stands in for build_ext, the one build step that pip and colcon run in every mode."""

    executables: dict[str, str]  # from a path under the prefix to the module whose main() it runs

    def run(self) -> None:
        base = Path(cast(build, self.get_finalized_command("build")).build_base).resolve()
        destination = Path("." if self.inplace else self.build_lib, "pri_msgs")
        shutil.rmtree(destination, ignore_errors=True)
        self._add_executables(base / "executables")
        if reason := reason_to_skip_messages():
            self.warn(f"pri_msgs is left out, so only --in-process will work.\n{reason}")
            return
        try:
            self._add_messages(messages.compiled(base / "messages"), destination)
        except subprocess.CalledProcessError:
            sys.exit(
                "pri_msgs failed to build: the cause is above."
                " To install for --in-process alone, set PRI_SKIP_MESSAGES=1."
            )

    def _add_executables(self, folder: Path) -> None:
        python_folder = '"${0%/*}/../../bin"'
        if UNDER_COLCON:
            # A colcon installed by apt runs under the system's Python, whatever is active.
            active = os.environ.get("VIRTUAL_ENV")
            python_folder = shlex.quote(
                f"{active}/bin" if active else os.path.dirname(sys.executable)
            )
        shutil.rmtree(folder, ignore_errors=True)
        for path, module in self.executables.items():
            launcher = folder / path
            launcher.parent.mkdir(parents=True, exist_ok=True)
            launcher.write_text(LAUNCHER.format(python_folder=python_folder, module=module))
            launcher.chmod(0o755)
        self._ship(folder, "")

    def _add_messages(self, prefix: Path, destination: Path) -> None:
        for pattern in ("lib/*.so", "include/**/*", "share/**/*"):
            self._ship(prefix, "", pattern)
        package = next(prefix.glob("**/*-packages/pri_msgs"))
        if self.editable_mode:
            # Compiled for one Python, so it belongs in the environment and not in the checkout.
            site = os.path.relpath(sysconfig.get_path("platlib"), sysconfig.get_path("data"))
            self._ship(package, f"{site}/pri_msgs")
        else:
            shutil.copytree(package, destination)

    def _ship(self, folder: Path, destination: str, pattern: str = "**/*") -> None:
        earlier = self.distribution.data_files or []
        self.distribution.data_files = earlier + data_files(folder, destination, pattern)
