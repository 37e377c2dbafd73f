"""Where the files that come with the package are."""

from pathlib import Path


def share() -> Path:
    """The folder holding worlds/, config/ and launch/: a checkout, or PREFIX/share/pri_agent."""
    above = Path(__file__).resolve().parents
    for folder in (above[1], *(prefix / "share" / "pri_agent" for prefix in above)):
        if (folder / "package.xml").is_file():
            return folder
    raise FileNotFoundError(f"No share/pri_agent is above {above[0]}: install pri_agent again")
