"""`opreg new`: an op to start from, made from templates or as a copy of another."""
