"""Setuptools' build backend, asking for the ROS 2 wheels only where they will be used."""

from setuptools.build_meta import *  # noqa: F403

from pri_build.toolchain import build_requirements


def get_requires_for_build_wheel(config_settings: object = None) -> list[str]:  # type: ignore[no-redef]
    return build_requirements()


get_requires_for_build_editable = get_requires_for_build_wheel
