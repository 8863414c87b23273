"""How the encoder of points is trained. Its model card is features/themes/points.md."""
