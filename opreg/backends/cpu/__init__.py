"""The back end for C kernels: the generated C, the compiler, libraries and plans."""
