"""After any steps, the sidebar, the page and Export agree on the texts.

What they should be is worked out here, from the study's plain tables. For a longer walk:

    WALK_SEED=7 WALK_STEPS=100 pytest tests/dashboard/test_random_walk.py
"""

import io
import json
import os
import random
import re
import zipfile

import pandas as pd
from playwright.sync_api import expect

import aspectlens as al
from aspectlens.corpus.describe import headline
from tests.dashboard.studies import route

SEED = int(os.environ.get("WALK_SEED", "0"))
STEPS = int(os.environ.get("WALK_STEPS", "10"))

_PLACES = """(chart) => {
  const { xaxis, yaxis } = chart._fullLayout;
  return chart._fullData.flatMap(({ customdata, x, y }) => customdata.map((id, at) =>
    [id, xaxis.l2p(x[at]) / xaxis._length, yaxis.l2p(y[at]) / yaxis._length]));
}"""


class Walk:
    """Takes steps, and keeps the history that the browser should have.

    An entry of the history is a page and its chips. A chip has a name and the ids that it keeps.
    """

    def __init__(self, dashboard, study, seed):
        self.tab, self.page, self.study = dashboard, dashboard.page, study
        self.random = random.Random(seed)
        self.records = study.table.set_index("id")
        self.history = [("Read", {})]

    @property
    def chips(self):
        return self.history[-1][1]

    def expected(self, apart_from=None):
        sets = [ids for name, ids in self.chips.items() if name != apart_from]
        return [id for id in self.records.index if all(id in ids for ids in sets)]

    def note(self, page=None, **chips):
        """A chip that is given as None goes."""
        now = {name: ids for name, ids in {**self.chips, **chips}.items() if ids is not None}
        self.history.append((page or self.history[-1][0], now))

    def go(self, page):
        """A page may be two clicks away, and each is an entry."""
        if page in ("Maps", "Words") and self.history[-1][0] not in ("Matrix", "Maps", "Words"):
            self.go("Matrix")
        if page != self.history[-1][0]:
            self.tab.go(page)
            self.note(page)

    def search(self):
        field = self.page.get_by_role("textbox", name="Search")
        words = sorted({"the", "was", "and", "wait", "staff", "a"} - {field.input_value()})
        word = self.random.choice(words)
        self.tab.type("Search", word)
        found = self.records["text"].str.contains(rf"\b{word}", case=False)
        self.note(search=set(self.records.index[found]))

    def filter(self):
        if "branch is" in self.chips:
            self.remove("branch is")
            return
        if not self.page.get_by_role("combobox", name="Values").count():
            self.tab.choose("Filter by", re.compile("^branch$"))
            self.page.keyboard.press("Escape")
            self.note()
        branch = self.random.choice(sorted(set(self.records["branch"])))
        self.tab.choose("Values", branch)
        self.page.keyboard.press("Escape")
        self.note(**{"branch is": set(self.records.index[self.records["branch"] == branch])})

    def remove(self, name=None):
        if self.chips:
            name = name or self.random.choice(sorted(self.chips))
            words = re.escape(name).replace("lasso", r"selected: \d+ on the")
            self.tab.click(self.tab.chips.filter(has_text=re.compile(f"^{words}")).first)
            self.note(**{name: None})

    def show_all(self):
        self.tab.click("Show all texts")
        self.note(**dict.fromkeys(self.chips))

    def word(self):
        self.go("Words")
        if not (words := self.page.locator(".al-words [data-action=word]").all()):
            return
        button = self.random.choice(words)
        aspect, word = json.loads(button.get_attribute("data-value"))
        stated = int(button.locator("xpath=../../td[last()]").inner_text())
        spans = self.study.spans(ids=self.expected())
        has_word = spans["text"].str.contains(rf"\b{word}\b", case=False)
        ids = set(spans.loc[has_word & (spans["aspect"] == aspect), "id"])
        assert len(ids) == stated
        self.tab.click(button)
        self.note("Read", **{f"selected: “{word}” highlighted as {aspect}": ids})

    def cell(self):
        self.go("Matrix")
        if not (cells := self.page.locator("[data-action=cell]").all()):
            return
        self.tab.click(self.random.choice(cells))
        heading = self.page.locator(".st-key-cell .al-label").inner_text()
        name, stated = re.fullmatch(r"(.*): (\d+) texts?", heading).groups()
        aspect, sentiment = name.split(" · ")
        opinions = self.study.opinions(ids=self.expected())
        held = opinions[opinions["aspect"] == aspect].groupby("id")["sentiment"].agg(set)
        # A text is neutral only if it holds no other sentiment.
        ids = {id for id, own in held.items() if sentiment in (own - {"neutral"} or own)}
        assert len(ids) == int(stated), name
        if ids:
            self.tab.click("Read these")
            self.note("Read", **{f"selected: {name} in the matrix": ids})

    def lasso(self):
        self.go("Maps")
        places = self.page.locator(".js-plotly-plot").evaluate(_PLACES)
        # An outline keeps clear of every point, so that no pixel decides.
        sides = [x / 100 for x in range(2, 99) if all(abs(x / 100 - p[1]) > 0.004 for p in places)]
        left = self.random.choice(sides[: len(sides) // 3])
        right = self.random.choice(sides[len(sides) // 2 :])
        self.tab.lasso(left, right, top=0.02)
        inside = {id for id, x, _ in places if left < x < right}
        ids = inside.intersection(self.expected(apart_from="lasso"))
        if ids and ids != self.chips.get("lasso"):
            self.note(lasso=ids)

    def turn(self):
        self.go(self.random.choice(["Read", "Matrix", "Maps", "Words"]))

    def back(self):
        if len(self.history) > 1:
            self.tab.back()
            self.history.pop()

    def forward(self):
        """The check has used Back already, so Forward needs a Back of its own."""
        if len(self.history) > 1:
            self.tab.back()
            self.tab.forward()

    def reload(self):
        self.tab.reload()

    def check(self):
        page, ids = self.history[-1][0], self.expected()
        expect(self.page.locator("h1")).to_have_text(page)
        assert self.tab.count() == len(ids)
        chips = self.tab.chips.all_text_contents()
        assert len(chips) == len(self.chips), chips
        if page == "Maps":
            expect(self.tab.button(re.compile(rf"Read {len(ids)}$"))).to_be_visible()
        elif not ids:
            self.tab.see("No text passes")
        elif page == "Read":
            listed = self.page.locator(".al-item .al-clamp").all_text_contents()
            # The list has the hundred texts among which the open one is.
            part = ids[100:] if listed[0] == "Earlier texts…" else ids[:100]
            texts = [entry for entry in listed if not entry.endswith(" texts…")]
            assert texts == [headline(self.study.record(id)) for id in part]

        self.tab.go("Export")
        assert (self.tab.count(), self.tab.chips.all_text_contents()) == (len(ids), chips)
        if 0 < len(ids) < len(self.records):
            scope = self.page.get_by_role("radio", name=f"The {len(ids)} filtered texts")
            expect(scope).to_be_checked()
            methods = self.page.locator(".st-key-prose code").first.text_content()
            assert "; ".join(chips) in methods
        self.tab.back()

    def check_bundle(self):
        self.tab.go("Export")
        self.tab.click("Make the bundle")
        bundle = zipfile.ZipFile(io.BytesIO(self.tab.save("Download the bundle")))
        records = pd.read_csv(bundle.open("tables/records.csv"), dtype=str)
        assert records["id"].tolist() == self.expected()


def test_the_sidebar_the_page_and_export_agree_after_random_steps(open_tab, reviews):
    walk = Walk(open_tab(route("read", reviews)), al.load(reviews), SEED)
    kinds = [
        "search",
        "filter",
        "remove",
        "word",
        "cell",
        "lasso",
        "turn",
        "back",
        "forward",
        "reload",
    ]
    steps = []
    while len(steps) < STEPS:
        steps += walk.random.sample(kinds, len(kinds))

    for step in steps[:STEPS]:
        # Among very few texts, a wrong filter would often give the right ones.
        if len(walk.expected()) < 3 and step not in ("back", "forward", "reload"):
            walk.show_all()
        getattr(walk, step)()
        print(step, walk.history[-1][0], list(walk.chips), len(walk.expected()))
        walk.check()
    # A bundle takes as long as the short walk itself, so only a longer one ends with it.
    if len(kinds) < STEPS:
        while not walk.expected():
            walk.remove()
        walk.check_bundle()
