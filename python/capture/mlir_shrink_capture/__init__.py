"""Records the compiles of a script. This package uses only the standard library, and never changes a result."""
