"""The method of the 2016 paper, mechanism by mechanism. docs/paper.md is the map."""
