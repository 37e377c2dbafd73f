"""What builds and installs the project. It is not itself installed."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
