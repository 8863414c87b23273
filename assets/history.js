// Makes one action of the user's one entry in the browser's history, so that Back undoes it whole.
// Streamlit adds an entry for each change of the address, and two for a click that selects texts
// and opens another page.
(() => {
  if (history.hasOneEntryPerAction) return;
  history.hasOneEntryPerAction = true;

  let hasActed = false;
  for (const type of ["pointerdown", "click", "keydown", "input"]) {
    addEventListener(type, () => (hasActed = true), true);
  }
  addEventListener("popstate", () => (hasActed = false));

  // Leafing through texts makes no entries. On Neighbours, though, the text is the question.
  const placeOf = (address) => {
    const { pathname, searchParams } = new URL(address, location.href);
    searchParams.delete("tab");
    if (!pathname.endsWith("/neighbors")) searchParams.delete("text");
    return `${pathname}?${searchParams}`;
  };

  const push = history.pushState.bind(history);
  history.pushState = (state, title, address) => {
    if (hasActed && placeOf(address) !== placeOf(location.href)) {
      hasActed = false;
      push(state, title, address);
    } else {
      history.replaceState(state, title, address);
    }
  };
})();
