"""Leading a project's Python from the user's checkout to the one in which it works.

A copy of this package runs at the start of the project's own interpreter. So it keeps to the
standard library of Python 3.8, and at first to the modules that are loaded by then anyway.
"""
