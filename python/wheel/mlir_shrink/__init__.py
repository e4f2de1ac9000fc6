"""mlir-shrink is a command. This package only holds it."""
