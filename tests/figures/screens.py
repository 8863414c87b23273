"""Run the dashboard's pages without a browser, and keep what they show and what they offer."""

import inspect
import io
import re
from html import unescape
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pandas as pd
import streamlit as st
from streamlit.testing.v1 import AppTest

from aspectlens.display.canvas import Canvas
from aspectlens.store import library
from aspectlens.study import store_of
from pages.shared import work
from tests.figures.legibility import written
from tests.paths import ROOT


def callers():
    """The project's functions on the stack, each as "module.function"."""
    frame, found = inspect.currentframe(), set()
    while frame := frame.f_back:
        if (path := Path(frame.f_code.co_filename)).is_relative_to(ROOT):
            found.add(name_of(path, frame.f_code.co_name))
    return found


def name_of(path, function):
    return f"{path.parent.name}/{path.stem}.{function}"


def drawn_by(draw):
    """What `draw` returns, and the functions that finished a figure meanwhile."""
    finish, found = Canvas.finish, set()

    def watched(*arguments):
        found.update(callers())
        return finish(*arguments)

    with patch.object(Canvas, "finish", watched):
        return draw(), found


def texts_in(html, pattern=r">([^<>]*[^<>\s][^<>]*)<"):
    return [unescape(text).strip() for text in re.findall(pattern, html, re.DOTALL)]


class Download:
    """One menu of a page: its figure, drawn but not saved, and its files."""

    def __init__(self, offers):
        self.offers = offers
        offer = offers["Figure as SVG"]
        with patch("aspectlens.display.canvas.render", lambda figure, suffix: figure):
            self.figure, drawers = drawn_by(offer.make)
        self.name, self.ran = offer.name, offer.callers | drawers
        self.lines = written(self.figure)
        self.wording = " ".join(self.lines)

    @property
    def table(self):
        return pd.read_csv(io.BytesIO(self.offers["Table as CSV"].make()))


class Screen:
    def __init__(self, study, monkeypatch):
        self.app = AppTest.from_file(ROOT / "app.py", default_timeout=600)
        library.remember(folder := store_of(study).folder)
        self.app.query_params["study"] = library.key_of(folder)
        monkeypatch.setattr(work, "SECONDS_WITHOUT_A_BAR", 600)
        monkeypatch.setattr(st, "download_button", self._offer)
        monkeypatch.setattr(st, "plotly_chart", lambda chart, **_: self.charts.append(chart))
        monkeypatch.setattr(st, "image", lambda image, **_: self.charts.append(image))
        monkeypatch.setattr(st.components.v2, "component", lambda *_, **__: self._mount)

    def open(self, page):
        self.app.switch_page(f"pages/{page}.py")
        return self.run()

    def run(self):
        self.offers, self.parts, self.charts = {}, {}, []
        self.app.run()
        assert [(one.message, one.stack_trace) for one in self.app.exception] == []
        self.html = " ".join(element.proto.body for element in self.app.get("html"))
        assert "al-notice error" not in self.html, self.html[-500:]
        return self

    def set(self, label, value):
        widgets = (one for one in self.app if hasattr(one, "set_value"))
        next(one for one in widgets if getattr(one, "label", "") == label).set_value(value)
        return self.run()

    def download(self, name):
        return Download(self.offers[name])

    def _offer(self, title, data, file_name, key=None, **_):
        menu = re.sub(r"^download-|-(in-full\.)?[^-]+$", "", key or title)
        offer = SimpleNamespace(make=data, name=file_name, callers=callers())
        self.offers.setdefault(menu, {})[title] = offer

    def _mount(self, data=None, key=None, **_):
        self.parts[key] = data
        return _Untouched()


class _Untouched(dict):
    """The state of a component that nobody has clicked."""

    def __getattr__(self, name):
        return None
