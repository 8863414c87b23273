// Holds a click on a page's link until a search that was just typed has reached the server, which
// then puts it in the address. Streamlit would drop the field's change along with the old page.
(() => {
  if (window.linksWaitForSearch) return;
  window.linksWaitForSearch = true;

  const LONGEST_WAIT_MS = 5000;
  const isTaken = (field) => field.value === (new URLSearchParams(location.search).get("search") ?? "");

  async function hold(event) {
    const link = event.target.closest?.("[data-testid=stPageLink] a");
    const field = document.querySelector(".st-key-filters [data-testid=stTextInput] input");
    const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
    if (!event.isTrusted || opensElsewhere || !link || !field || isTaken(field)) return;
    event.preventDefault();
    event.stopPropagation();
    field.blur();
    const deadline = Date.now() + LONGEST_WAIT_MS;
    while (!isTaken(field) && deadline > Date.now()) {
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    link.click();
  }
  addEventListener("click", hold, true);
})();
