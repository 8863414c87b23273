"""Lenses that have learnt from a user's corrections."""
