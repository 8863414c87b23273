"""A lens inside other libraries: `spacy` has a pipeline component, `sklearn` a transformer."""
