from playwright.sync_api import expect

import aspectlens as al
from tests.dashboard.studies import route, save_with_maps


def test_from_topics_to_a_new_lens(open_tab, few_trials, tmp_path):
    dashboard = open_tab(route("topics", save_with_maps(al.analyze(few_trials), tmp_path)))
    page = dashboard.page
    cards = page.locator(".al-topic")

    for k, outcome in (("12", "more than 11 different texts can fill"), ("3", "3 topics, learnt")):
        dashboard.type("Number of topics", k, role="spinbutton")
        dashboard.click("Find topics in 11 texts")
        dashboard.see(outcome)
    expect(cards).to_have_count(3)

    name = cards.first.locator("h3").inner_text()
    size = int(cards.first.locator("footer span").inner_text().split()[0])
    dashboard.click(cards.first.get_by_role("button", name="Read", exact=True))
    expect(page.locator(".al-text-topics")).to_contain_text(name)
    assert dashboard.count() == size
    dashboard.click("Show all texts")

    dashboard.go("Topics")
    for place in (0, 1):
        dashboard.click(cards.nth(place).get_by_role("button", name="Choose", exact=True))
        expect(page.locator(".al-topic.chosen")).to_have_count(place + 1)
    dashboard.go("Lens")
    dashboard.click("From examples", role="radio")
    dashboard.go("Topics")
    dashboard.click("Make a lens of 2 topics")
    expect(page.get_by_role("textbox", name="Sentiments")).to_have_value("")
    lines = page.get_by_role("textbox", name="Aspects").input_value().splitlines()
    assert len(lines) == 2
    assert name.split(", ")[0] in lines[0]

    dashboard.start("Apply to all 11 texts")
    dashboard.see("topics lens")
    expect(page.locator(".al-reader")).to_contain_text(lines[0].split(":")[0])
