"""What compiled kernels are made of: a cached compiler, vector types and threads."""
