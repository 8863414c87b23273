"""Texts in another language, from Home through the Lens page to highlights, in a real browser."""

import re

from playwright.sync_api import expect

REVIEWS = """review,rating
我们上周住的房间很干净，但是早餐非常难吃。,3
Das Zimmer war leider schmutzig und viel zu laut.,1
El desayuno estaba delicioso y el personal fue muy amable.,5
"""
NOTICE = re.compile("not in English.*multilingual model.*downloads 480 MB")


def test_the_multilingual_model_is_announced_before_it_is_used(dashboard, tmp_path):
    page, reviews = dashboard.page, tmp_path / "abroad.csv"
    reviews.write_text(REVIEWS, encoding="utf-8")

    dashboard.upload(reviews)
    dashboard.see(NOTICE)
    dashboard.click("Name my own aspects")
    dashboard.see("A preview appears here")
    dashboard.see(NOTICE)
    dashboard.type("Aspects", "rooms: room, bed; food: breakfast, food")
    dashboard.see("count by their meaning alone")
    dashboard.start_reviews("Apply to all 3 texts")

    expect(page.locator(".al-phrases section").first).to_contain_text("房间很干净")
    expect(page.locator(".al-phrases section").first).not_to_contain_text("我们")
