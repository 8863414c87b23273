"""What a gated CNN is made of, for code that must not load PyTorch."""

from collections.abc import Mapping
from dataclasses import dataclass

from aspectlens._util.arrays import Floats
from aspectlens.models.word_features import CONTEXT_FEATURES, SPELLING_BUCKETS

Weights = Mapping[str, Floats]  # by their names in PyTorch's `state_dict`

# Above 1, so that the many words with low gates do not outweigh the few that matter.
GATE_POWER = 1.5
LEAST_WEIGHT = 1e-9  # so that a record with no gate open still has a vector
NORM_EPSILON = 1e-5  # PyTorch's default

# The widths of a form encoder's spelling embedding and hidden layer.
GATE_FORMS = (32, 192)
VECTOR_FORMS = (64, 512)


@dataclass(frozen=True)
class Shape:
    """The sizes of a gated CNN. Lens files store these fields by name."""

    aspects: int
    table_width: int
    width: int = 128
    vector_width: int = 128
    local_dilations: tuple[int, ...] = (1, 2, 4, 8)
    final_dilations: tuple[int, ...] = (1, 2)

    def weight_shapes(self) -> dict[str, tuple[int, ...]]:
        """The name and shape of every weight of the network."""
        width, vector_width = self.width, self.vector_width
        layers: dict[str, tuple[int, ...]] = {  # those with a weight and a bias
            "gates.context": (width, CONTEXT_FEATURES),
            "gates.recall_norm": (width,),
            "gates.from_repeats": (width, width),
            "gates.from_record": (width, width),
            "gates.norm": (width,),
            "gates.gate": (self.aspects, width),
        }
        shapes: dict[str, tuple[int, ...]] = {
            "vectors.from_state.weight": (vector_width, width),
            "vectors.offsets": (self.aspects, vector_width),
        }
        for stack, dilations in (("local", self.local_dilations), ("final", self.final_dilations)):
            for number in range(len(dilations)):
                layers[f"gates.{stack}.{number}.norm"] = (width,)
                layers[f"gates.{stack}.{number}.taps"] = (width, 3 * width)
        for part, (spelling, hidden), outputs in (
            ("gates", GATE_FORMS, width),
            ("vectors", VECTOR_FORMS, vector_width),
        ):
            shapes[f"{part}.forms.spelling.weight"] = (SPELLING_BUCKETS, spelling)
            layers[f"{part}.forms.layers.1"] = (hidden, 2 * self.table_width + spelling)
            layers[f"{part}.forms.layers.3"] = (outputs, hidden)
        for name, shape in layers.items():
            shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
        return shapes


def within(weights: Weights, layer: str) -> Weights:
    """One layer's weights, without its name in front of theirs."""
    prefix = f"{layer}."
    return {name[len(prefix) :]: one for name, one in weights.items() if name.startswith(prefix)}
