//! Other people's kernels, manifests and vector files.
