"""The setuptools command that adds pri_msgs and the ROS 2 executables to an installation."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from setuptools import Distribution
from setuptools.command.build_ext import build_ext

from pri_build import messages
from pri_build.toolchain import reason_to_skip_messages

LAUNCHER = """#!/bin/sh
PATH={python_folder}:"$PATH" exec python3 -P -c 'from {module} import main; main()' "$@"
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

    executables: dict[str, str]

    def run(self) -> None:
        base = Path(self.get_finalized_command("build").build_base).resolve()
        self._add_executables(base / "executables")
        if reason := reason_to_skip_messages():
            self.warn(f"pri_msgs is left out, so only --in-process will work.\n{reason}")
            return
        try:
            self._add_messages(messages.compiled(base / "messages"))
        except subprocess.CalledProcessError:
            sys.exit(
                "pri_msgs failed to build: the cause is above."
                " To install for --in-process alone, set PRI_SKIP_MESSAGES=1."
            )

    def _add_executables(self, folder: Path) -> None:
        if {"bdist_wheel", "editable_wheel"} & set(self.distribution.commands):
            python_folder = '"$(dirname "$0")/../../bin"'
        else:
            # A colcon installed by apt runs under the system's Python, whatever is active.
            python_folder = shlex.quote(os.environ.get("VIRTUAL_ENV", sys.prefix) + "/bin")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for name, module in self.executables.items():
            (folder / name).write_text(LAUNCHER.format(python_folder=python_folder, module=module))
            (folder / name).chmod(0o755)
        self.distribution.data_files += data_files(folder, "lib/pri_agent")

    def _add_messages(self, prefix: Path) -> None:
        for pattern in ("lib/*.so", "include/**/*", "share/**/*"):
            self.distribution.data_files += data_files(prefix, "", pattern)
        package = next(prefix.glob("**/*-packages/pri_msgs"))
        if self.editable_mode:
            # Compiled for one Python, so it belongs in the environment and not in the checkout.
            site = os.path.relpath(sysconfig.get_path("platlib"), sysconfig.get_path("data"))
            self.distribution.data_files += data_files(package, f"{site}/pri_msgs")
        else:
            destination = Path("." if self.inplace else self.build_lib, "pri_msgs")
            shutil.rmtree(destination, ignore_errors=True)
            shutil.copytree(package, destination)
