"""Find MeSH's entries in texts by their names, and say what lies above each entry."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from aspectlens.features.concepts.spelling import key_of, name_key
from aspectlens.features.concepts.wording import class_of_drug
from aspectlens.recipes import read_data_set
from aspectlens.recipes.concepts.mesh import Descriptor, Labeller, in_order, labels
from aspectlens.text.stop_words import is_content_word
from aspectlens.text.words import find_words

MESH = "mesh/descriptors"
_LONGEST_NAME = 6  # words
_SHORTEST_WORD = 3  # letters in a name of one word
_PER_LEVEL = 0.6  # the weight of a parent, against its child


class Thesaurus:
    """The entries are MeSH's descriptors, and after them the families that MeSH does not name."""

    def __init__(self, descriptors: Sequence[Descriptor]) -> None:
        self.descriptors, labeller = descriptors, Labeller(descriptors)
        self.kinds = [labeller.kind(one) for one in descriptors]
        self.families = list(map(labeller.family, descriptors, self.kinds))
        self.names = [in_order(one.name) for one in descriptors]
        self.terms = [list(dict.fromkeys(map(in_order, one.terms))) for one in descriptors]
        self._entries: dict[tuple[str, ...], int] = {}
        for entry, terms in enumerate(self.terms):
            for term in terms:
                self._entries.setdefault(_keys(term), entry)
        # "TENS" is a treatment, but "ten" is not.
        spellings = [term for terms in self.terms for term in terms]
        self._capitals = {_keys(term) for term in spellings if term.isupper()}
        self._capitals -= {_keys(term) for term in spellings if not term.isupper()}
        self._family_entries: dict[str, int] = {}
        for family in sorted({*self.families, *labels("drugs")} - {"", "none"}):
            entry = self._entries.setdefault(_keys(family), len(self.names))
            self._family_entries[family] = entry
            if entry == len(self.names):
                self.names.append(family)
                self.terms.append([family])
                members = zip(self.families, self.kinds, strict=True)
                self.kinds.append(next((kind for own, kind in members if own == family), "drug"))
                self.families.append(family)
        self._openings = {keys[:size] for keys in self._entries for size in range(len(keys))}

    @classmethod
    def load(cls, data: Path, limit: int | None = None) -> "Thesaurus":
        return cls(read_data_set(data, MESH, Descriptor.of, limit))

    def __len__(self) -> int:
        return len(self.names)

    def find(self, words: Sequence[str]) -> Iterator[tuple[int, int, int]]:
        """Start, end and entry of each name among the words. Of two that overlap, the longer."""
        keys, start = tuple(map(key_of, words)), 0
        while start < len(keys):
            end, entry = start + 1, None
            for size in range(1, min(_LONGEST_NAME, len(keys) - start) + 1):
                name = keys[start : start + size]
                if name in self._entries and (size > 1 or self._can_be_a_name(words[start])):
                    end, entry = start + size, self._entries[name]
                if name not in self._openings:
                    break
            if entry is not None:
                yield start, end, entry
            start = end

    def family_by_stem(self, word: str) -> int | None:
        """The entry of a drug's class by the drug's ending. MeSH's descriptors lack newer drugs."""
        return self._family_entries.get(class_of_drug(name_key(word)) or "")

    def broader(self) -> tuple[sparse.csr_array, ...]:
        """Each entry's ancestors, its drug actions and its family, as rows that sum to 1 or 0."""
        by_id = {one.id: entry for entry, one in enumerate(self.descriptors)}
        by_tree = {tree: at for at, one in enumerate(self.descriptors) for tree in one.trees}
        ancestors = [
            (entry, by_tree[above], _PER_LEVEL**level)
            for entry, one in enumerate(self.descriptors)
            for tree in one.trees
            for level in range(1, tree.count(".") + 1)
            if (above := tree.rsplit(".", level)[0]) in by_tree
        ]
        actions = [
            (entry, by_id[action], 1.0)
            for entry, one in enumerate(self.descriptors)
            for action in one.actions
            if action in by_id
        ]
        families = [
            (entry, self._family_entries[family], 1.0)
            for entry, family in enumerate(self.families)
            if family in self._family_entries
        ]
        return tuple(map(self._shares, (ancestors, actions, families)))

    def _can_be_a_name(self, word: str) -> bool:
        if (key_of(word),) in self._capitals and not word[:_SHORTEST_WORD].isupper():
            return False
        return len(word) >= _SHORTEST_WORD and is_content_word(word.lower())

    def _shares(self, links: list[tuple[int, int, float]]) -> sparse.csr_array:
        table = np.array(links).reshape(-1, 3)
        rows, columns = table[:, :2].T.astype(np.int64)
        shares = table[:, 2] / np.bincount(rows, table[:, 2])[rows]
        return sparse.csr_array((shares.astype(np.float32), (rows, columns)), (len(self),) * 2)


def _keys(name: str) -> tuple[str, ...]:
    return tuple(map(key_of, find_words(name)))
