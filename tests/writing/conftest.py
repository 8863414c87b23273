import pytest

# Fictional and model-written.
_BRIDGE = [
    (
        "Marlow council closes Kestrel Bridge after inspectors find cracks",
        "The council closed Kestrel Bridge on Monday after inspectors found cracks in two piers.",
    ),
    (
        "Kestrel Bridge shut: what drivers need to know",
        "Drivers in Marlow face detours because the council has closed the cracked Kestrel Bridge.",
    ),
    (
        "Council closes cracked Kestrel Bridge, angering traders <b>in</b> *Marlow*",
        "Marlow council has closed Kestrel Bridge to all traffic until its piers are repaired.",
    ),
]
_BAKERY = [
    (
        "Village baker wins national sourdough prize",
        "Ines Varga won the national baking prize for her rye sourdough loaf.",
    ),
    (
        "Rye sourdough earns Ines Varga the baking prize",
        "Judges gave the national prize to the village baker's sourdough bread.",
    ),
]


@pytest.fixture
def bridge():
    return [{"title": title, "text": text} for title, text in _BRIDGE]


@pytest.fixture
def bakery():
    return [{"title": title, "text": text} for title, text in _BAKERY]


@pytest.fixture(scope="session")
def reviews_file(demo_file):
    return demo_file.with_name("fictional-reviews.csv")
