"""Training a lens on the Lens page, in a real browser."""

from playwright.sync_api import expect


def test_from_a_rating_column_through_a_lens_file_to_highlights(dashboard, tmp_path):
    page, reviews, saved = dashboard.page, tmp_path / "few.csv", tmp_path / "lens.safetensors"
    rows = [
        f"Visit {n} was {('awful', 'lovely')[n % 2]},{1 + n % 2 * 4},{n == 0}" for n in range(24)
    ]
    reviews.write_text("\n".join(["review,*mood*,first", *rows]))
    dashboard.upload(reviews)
    dashboard.click("Name my own aspects")
    dashboard.click("From examples", role="radio")

    dashboard.choose("Aspects", "first")
    page.keyboard.press("Escape")
    dashboard.click("Train")
    dashboard.see('too few examples of "first"')
    page.get_by_role("button", name="Clear all").click()
    dashboard.settle()
    dashboard.choose("Aspects", "*mood*")
    page.keyboard.press("Escape")
    dashboard.click("Train")
    expect(page.get_by_role("table", name="Cross AUC")).to_contain_text("*mood*1.00")
    expect(page.locator(".legend")).to_contain_text("held out")
    dashboard.settle()
    with page.expect_download() as download:
        dashboard.click("Save the lens")
    content = download.value.path().read_bytes()

    dashboard.click("From a lens file", role="radio")
    (cut := saved.with_stem("cut")).write_bytes(content[:-100])
    page.set_input_files("input[type=file]", cut)
    dashboard.see("The lens file is damaged")
    saved.write_bytes(content)
    page.set_input_files("input[type=file]", saved)
    dashboard.start("Apply to all 24 texts")
    expect(page.locator(".al-phrases")).to_contain_text("awful")
