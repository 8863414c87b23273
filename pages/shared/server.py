"""Streamlit's own command, with two changes that no setting offers.

When a page from another site knocks at the dashboard, Streamlit asks checkip.amazonaws.com for the
machine's public address, to see whether that is the site. The dashboard listens only on loopback,
so it has no other address, and the look-ups are taken out.

And the core is imported while the browser loads Streamlit's scripts, which take as long.
"""

import threading
import time
from contextlib import suppress
from importlib import import_module
from typing import Any

from streamlit import net_util, runtime
from streamlit.web.cli import main

_FOR_EVERY_PAGE = ("aspectlens.study", "aspectlens.pipeline.jobs")


def import_core_ahead() -> None:
    """A page waits for the import, since two threads in one package may see it half imported."""
    from streamlit.runtime.scriptrunner.script_cache import ScriptCache

    importing, compiled = threading.Thread(target=_import_once_serving), ScriptCache.get_bytecode

    def compiled_after_the_import(cache: ScriptCache, script_path: str) -> Any:
        importing.join()
        return compiled(cache, script_path)

    ScriptCache.get_bytecode = compiled_after_the_import  # type: ignore[assignment, method-assign]
    importing.start()


def _import_once_serving() -> None:
    """Any sooner, it would hold up the server's own start."""
    while not runtime.exists() or runtime.get_instance().state is runtime.RuntimeState.INITIAL:
        if not threading.main_thread().is_alive():
            return
        time.sleep(0.02)
    for name in _FOR_EVERY_PAGE:
        import_module(name)


if __name__ == "__main__":
    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)
    with suppress(ImportError, AttributeError):  # A later Streamlit may lack the script cache.
        import_core_ahead()
    main(prog_name="streamlit")
