"""Reading the tests of a source file: one module for each language."""
