"""Every use of numba's internals. It adds types and functions of our own to numba, and changes none of numba's."""
