"""Lenses whose aspects are the parts that sentences play, such as the `paper` preset."""
