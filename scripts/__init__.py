"""Tools for working on factmend. They are not part of the installed package."""
