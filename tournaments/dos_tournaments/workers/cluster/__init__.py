"""Sittings on the workers of a Dask scheduler. Only `address` can be imported without Dask."""
