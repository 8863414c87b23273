from playwright.sync_api import expect


def test_from_topics_to_a_new_lens(dashboard, own_trials):
    page = dashboard.page
    dashboard.go("Topics")
    cards, count = (
        page.locator(".al-topic"),
        page.get_by_role("spinbutton", name="Number of topics"),
    )

    for k, outcome in (("61", "more than 60 different texts can fill"), ("6", "6 topics, learnt")):
        count.fill(k)
        count.press("Enter")
        dashboard.settle()
        dashboard.click("Find topics in 60 texts")
        dashboard.see(outcome)
    expect(cards).to_have_count(6)

    name = cards.first.locator("h3").inner_text()
    size = int(cards.first.locator("footer span").inner_text().split()[0])
    cards.first.get_by_role("button", name="Read", exact=True).click()
    expect(page.locator(".al-text-topics")).to_contain_text(name)
    assert dashboard.count() == size
    dashboard.click("Show all texts")

    dashboard.go("Topics")
    for place in (0, 1):
        cards.nth(place).get_by_role("button", name="Choose", exact=True).click()
        expect(page.locator(".al-topic.chosen")).to_have_count(place + 1)
    dashboard.click("Make a lens of 2 topics")
    lines = page.get_by_role("textbox", name="Aspects").input_value().splitlines()
    assert len(lines) == 2
    assert name.split(", ")[0] in lines[0]

    dashboard.start("Apply to all 60 texts")
    dashboard.see("topics lens")
    expect(page.locator(".al-reader")).to_contain_text(lines[0].split(":")[0])
