"""The shark in the embedded world. `--show-args` lists the arguments, those of `pri run shark`."""

from launch import LaunchDescription

from pri_lab.graph import shark_graph
from pri_lab.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe(shark_graph)
