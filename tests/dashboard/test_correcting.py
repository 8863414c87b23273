"""An analyst corrects a few reviews and teaches the lens."""

import json

import pandas as pd
from playwright.sync_api import expect

import aspectlens as al
from tests.dashboard.studies import route, save_with_maps
from tests.features.corrections.reviews import LENS, REVIEWS, phrases, teach_parking

_PLACE_OF_WORD = """(paragraph, word) => {
  const walker = document.createTreeWalker(paragraph, NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(word));
  const range = new Range(), start = walker.currentNode.data.indexOf(word);
  range.setStart(walker.currentNode, start);
  range.setEnd(walker.currentNode, start + word.length);
  return range.getBoundingClientRect().toJSON();
}"""


def drag_over(page, word):
    box = page.locator(".al-text").evaluate(_PLACE_OF_WORD, word)
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["left"] + 1, middle)
    page.mouse.down()
    page.mouse.move(box["right"] - 1, middle, steps=3)
    page.mouse.up()


def test_a_span_after_an_emoji_is_corrected_learnt_and_rolled_back(open_tab, tmp_path):
    folder = save_with_maps(al.analyze(pd.DataFrame(REVIEWS), LENS), tmp_path / "study")
    dashboard = open_tab(route("read", folder))
    page = dashboard.page
    service = page.locator(".al-text .p1")
    dashboard.see("To correct a highlight")

    # Two emoji and a CRLF come first. The last letter alone is enough to show an offset's slip.
    drag_over(page, "g was")
    dashboard.press("1")
    dashboard.see("Corrected by you")
    assert phrases(al.load(folder), "r0", "food") == ["Great pizza", "parking was"]
    dashboard.press("Control+z")
    dashboard.see("To correct a highlight")
    dashboard.press("Control+Shift+z")
    dashboard.see("Corrected by you")
    al.load(folder).confirm("r6")
    dashboard.press("Control+z")  # This tab has not shown that step, so it must not take it back.
    dashboard.see("The corrections have changed in another tab")
    al.load(folder).undo_correction()
    dashboard.reload()
    dashboard.press("Control+z")
    dashboard.see("To correct a highlight")
    drag_over(page, "parking")
    dashboard.click("service")
    expect(service).to_have_text("parking")

    dashboard.reload()
    expect(service).to_have_text("parking")
    service.click()
    dashboard.click("negative")
    expect(page.get_by_role("img", name="negative")).to_be_visible()
    dashboard.click("Learn from my corrections")
    dashboard.see("Learning needs at least 3 corrected texts")

    elsewhere = al.load(folder).add(["Good soup."])
    teach_parking(elsewhere, ["r1", "r2", "r3"])
    elsewhere.export_spans(tmp_path / "spans.spacy", ids=["r1", "r2", "r3"])
    dashboard.button("Import spans").click()
    dashboard.upload(tmp_path / "spans.spacy")
    dashboard.see("Your corrections: 4 texts")
    page.keyboard.press("Escape")
    dashboard.click("We came on Sunday")
    expect(service).to_have_count(0)
    dashboard.click("Learn from my corrections")
    dashboard.see("Version 2 learnt from 4 texts")
    expect(service.first).to_contain_text("parking")

    dashboard.click("Roll back to version 1")
    expect(service).to_have_count(0)
    exported = dashboard.download("Corrected texts as JSON Lines", menu="Export spans")
    span = json.loads(exported.splitlines()[0])["spans"][-1]
    assert (span["start"], span["text"], span["sentiment"]) == (21, "parking", "negative")

    dashboard.go("Lens")
    dashboard.type("Aspects, one a line", "food: pizza, bread\nservice: waiter")
    dashboard.start_reviews("Apply to all")
    dashboard.see("Your corrections: 4 texts")
