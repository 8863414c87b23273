from aspectlens.cli.train.built_in import paper

__all__ = ["paper"]
