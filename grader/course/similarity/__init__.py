"""Ranks pairs of submissions by how alike they are. It needs the package copydetect, and never changes a mark."""
