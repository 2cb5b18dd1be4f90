// The threshold slider.
(() => {
  const count = (n) => n.toLocaleString("en-US");

  // As on the rest of the page, a share that is not exactly 0% or 100% is never rounded to either.
  function percent(part, whole) {
    if (!whole) return "–";
    if (part === 0 || part === whole) return part ? "100%" : "0%";
    for (let places = 1; places < 4; places++) {
      const text = (100 * part / whole).toFixed(places);
      if (+text !== 0 && +text !== 100) return text + "%";
    }
    return 2 * part < whole ? "<0.001%" : ">99.999%";
  }

  function cursor(svg, shape) {
    const mark = svg.appendChild(document.createElementNS(svg.namespaceURI, shape));
    mark.setAttribute("class", "cursor");
    return mark;
  }

  function slider(panel) {
    const { stops, positives, negatives } = JSON.parse(panel.querySelector("script").textContent);
    const input = panel.querySelector("input");
    const [curve, ...byScore] = panel.closest(".scores").querySelectorAll(":scope > .charts .chart > svg");
    const dot = cursor(curve, "circle");
    const lines = byScore.map((svg) => cursor(svg, "line"));
    const set = (mark, values) => Object.entries(values).forEach(([key, value]) => mark.setAttribute(key, value));

    function show(moved) {
      const [threshold, tp, fp, cost, x, y, scoreX] = stops[input.value];
      const fn = positives - tp, tn = negatives - fp;
      const texts = {
        threshold, cost, tp: count(tp), fp: count(fp), fn: count(fn), tn: count(tn),
        recall: percent(tp, positives), precision: percent(tp, tp + fp),
        f1: percent(2 * tp, 2 * tp + fp + fn), accuracy: percent(tp + tn, positives + negatives),
      };
      panel.querySelectorAll("[data-show]").forEach((each) => { each.textContent = texts[each.dataset.show]; });
      input.setAttribute("aria-valuetext", threshold);
      if (moved) {
        set(dot, { cx: x, cy: y ?? 0, r: y === null ? 0 : 4 });
        lines.forEach((line) => set(line, { x1: scoreX, x2: scoreX, y1: 10, y2: 146 }));
      }
    }
    input.addEventListener("input", () => show(true));
    show(false);
    panel.hidden = false;
  }

  document.querySelectorAll(".try").forEach(slider);
})();
