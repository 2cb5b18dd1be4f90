// Opens whatever folds hide the target of a link, and every fold for printing.
(() => {
  function reveal() {
    const target = document.getElementById(location.hash.slice(1));
    if (!target) return;
    // An empty target stands before the fold that it is for.
    const next = target.matches(".target") && target.nextElementSibling;
    if (next && next.matches(".fold")) next.open = true;
    for (let fold = target; (fold = fold.closest("details")); fold = fold.parentElement) fold.open = true;
    target.dispatchEvent(new Event("reveal", { bubbles: true }));
    target.scrollIntoView();
  }

  addEventListener("hashchange", reveal);
  // A link to the present address changes nothing, though its target may have been folded away since.
  addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && location.hash && reveal());
  if (performance.getEntriesByType("navigation")[0]?.type !== "back_forward") reveal();

  let closed = [];
  addEventListener("beforeprint", () => {
    closed = [...document.querySelectorAll("details:not([open])")];
    closed.forEach((fold) => { fold.open = true; });
  });
  addEventListener("afterprint", () => closed.forEach((fold) => { fold.open = false; }));
})();
