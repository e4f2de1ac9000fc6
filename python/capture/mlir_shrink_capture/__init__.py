"""Records the compiles of a script, and the inputs that the script has for them.

This package imports only the standard library, and never changes a result.
"""
