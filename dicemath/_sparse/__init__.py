"""Linear systems in floats, on scipy's sparse arrays. Exact code uses them for large games."""
