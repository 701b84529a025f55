"""Derives C from specs: argument structs, entry points and tables. It needs no compiled code."""
