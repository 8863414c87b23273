"""From a quote to its source and back, in a real browser."""

from playwright.sync_api import expect


def test_a_quote_opens_in_its_source_and_its_count_in_the_texts_that_agree(dashboard):
    page = dashboard.page
    dashboard.start("Reviews")
    dashboard.go("Summaries")
    quote = page.locator("[data-action=quote]").nth(1)
    quoted = quote.inner_text().strip("“”")

    quote.click()
    expect(page.locator("mark")).to_have_text(quoted)
    expect(page.locator(".al-text")).to_contain_text(quoted)

    dashboard.click("Back to the summary")
    words = page.get_by_role("spinbutton", name="Words")
    words.fill("300")  # the demo's reviews seldom repeat each other
    words.press("Enter")
    dashboard.settle()
    count = page.locator("[data-action=agreeing]").first
    agreeing = int(count.inner_text().split()[0])
    count.click()
    expect(page.locator("mark")).to_be_visible()
    dashboard.settle()
    assert dashboard.count() == agreeing

    dashboard.click("Back to the summary")
    dashboard.click("Reviewers", role="radio")
    dashboard.see("Harsh reviewers")
    assert dashboard.count() == 150
