"""Numbers, times, names and results, as people type and read them."""
