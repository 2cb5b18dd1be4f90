// Sorts and filters a table, and folds it after its first rows.
document.querySelectorAll(".explore").forEach((panel) => {
  const body = panel.querySelector("tbody"), rows = [...body.rows], heads = [...panel.querySelectorAll("thead th")];
  const filter = panel.querySelector("input"), all = panel.querySelector(".show-all");
  const collator = new Intl.Collator("en", { numeric: true });
  let most = rows.length > +panel.dataset.shown + 2 ? +panel.dataset.shown : Infinity;

  function show() {
    const words = (filter?.value ?? "").toLowerCase().split(/\s+/);
    const matching = [...body.rows].filter((row) => words.every((word) => row.cells[0].textContent.toLowerCase().includes(word)));
    const shown = new Set(matching.slice(0, most));
    rows.forEach((row) => row.classList.toggle("away", !shown.has(row)));
    panel.querySelector("[data-none]").hidden = matching.length > 0;
    all.hidden = shown.size === matching.length;
    all.textContent = `Show all ${matching.length}`;
  }

  // A cell's figure, without the interval under it. It is NaN if the figure is undefined.
  const figure = (cell) => parseFloat(cell.firstChild?.textContent.replace("−", "-").replace(/[^\d.e-]/g, ""));

  // Each click goes on from ascending to descending, and then back to the page's own order.
  function sort(head, column) {
    const before = head.getAttribute("aria-sort");
    const order = before ? before === "ascending" && "descending" : "ascending";
    const sign = order === "ascending" ? 1 : -1;
    function compare(...pair) {
      const [first, second] = pair.map((row) => row.cells[column]);
      if (!head.matches(".num")) return sign * collator.compare(first.textContent, second.textContent);
      const [a, b] = [figure(first), figure(second)];
      return isNaN(a) - isNaN(b) || sign * (a - b) || 0;
    }
    heads.forEach((each) => each.removeAttribute("aria-sort"));
    if (order) head.setAttribute("aria-sort", order);
    body.append(...(order ? [...rows].sort(compare) : rows));
    show();
  }

  function unfold() {
    most = Infinity;
    show();
  }

  heads.forEach((head, column) => {
    if ("unsorted" in head.dataset || rows.length < 3) return;
    const button = Object.assign(document.createElement("button"), { type: "button", onclick: () => sort(head, column) });
    button.append(...head.childNodes);
    head.append(button);
  });
  if (filter) Object.assign(filter, { hidden: false, oninput: show });
  all.addEventListener("click", unfold);
  panel.addEventListener("reveal", (event) => {
    if (!event.target.matches(".away")) return;
    if (filter) filter.value = "";
    unfold();
  });
  addEventListener("pageshow", show);  // the browser may have restored the filter
  show();
});
