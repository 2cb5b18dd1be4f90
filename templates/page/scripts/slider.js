// The threshold slider. present/page/slider.py writes its data.
(() => {
  // As on the rest of the page, a share that is not exactly 0% or 100% is never rounded to either.
  function percent(part, whole) {
    if (!whole) return "–";
    if (part <= 0 || part >= whole) return part > 0 ? "100%" : "0%";
    for (let places = 1; places < 4; places++) {
      const text = (100 * part / whole).toFixed(places);
      if (+text !== 0 && +text !== 100) return text + "%";
    }
    return 2 * part < whole ? "<0.001%" : ">99.999%";
  }

  const amount = (n) => (n >= 9.5 ? Math.round(n).toLocaleString("en-US") : String(+n.toPrecision(2)));

  function decodeThresholds(steps) {
    let value, places;
    return steps.map((step) => {
      if (typeof step === "number") return (value = +(value + step / 10 ** places).toFixed(places));
      places = step.split(".")[1]?.length ?? 0;
      return (value = +step);
    });
  }

  function decodeColumn(column) {
    let units;
    return column?.steps.map((step, i) => (units = i ? units - step : step) * column.unit);
  }

  // The nearest edge of a score bin, as sql/count/binned.sql draws them.
  function nearestEdge(score) {
    const size = Math.abs(score), twoDigits = (n) => +(+n.toPrecision(2)).toFixed(10);
    if (size >= 1) return +score.toPrecision(3);
    if (size > 0.99) return Math.sign(score) * +(1 - twoDigits(1 - size)).toFixed(10);
    return size < 0.01 ? twoDigits(score) : +score.toFixed(3);
  }

  // A typed number, or NaN. A comma is a decimal point only where it cannot be a thousands separator.
  function parse(text) {
    const plain = text.trim().replace("−", "-").replace(/^(-?0?),/, "$1.");
    return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(plain) && isFinite(plain) ? +plain : NaN;
  }

  // The counts at each stop, from the lowest threshold up.
  function readStops(data) {
    const thresholds = decodeThresholds(data.thresholds), last = thresholds.length - 1;
    const [found, alarms, flagged, costs] = [data.tp, data.fp, data.flagged, data.cost].map(decodeColumn);

    // The stop that flags the same rows as a threshold.
    const position = (threshold) => (threshold > thresholds[last] ? last : thresholds.findIndex((each) => each >= threshold));

    // The threshold itself if its counts are known, and else the nearest whose counts are.
    function snap(threshold) {
      const i = position(threshold), above = thresholds[i], below = thresholds[i - 1];
      if (threshold >= above || i === 0) return threshold;
      const known = [below, above, ...(data.complete ? [nearestEdge(threshold)] : [])];
      return known.sort((a, b) => Math.abs(a - threshold) - Math.abs(b - threshold))[0];
    }

    function counts(i) {
      // The totals are the first stop's, so that rounding leaves no remainder there.
      const tp = found[i], fp = alarms[i], fn = found[0] - tp, tn = alarms[0] - fp;
      const cost = data.prices ? data.prices[0] * fp + data.prices[1] * fn : costs?.[i] ?? 0;
      return { tp, fp, fn, tn, cost, flagged: flagged?.[i] ?? tp + fp };
    }

    function figures(threshold) {
      const i = position(threshold), all = counts(i), { tp, fp, fn, tn } = all;
      return {
        ...Object.fromEntries(Object.entries(all).map(([key, n]) => [key, amount(n / data.days)])),
        recall: percent(tp, tp + fn), precision: percent(tp, tp + fp),
        f1: percent(2 * tp, 2 * tp + fp + fn), accuracy: percent(tp + tn, tp + fp + fn + tn),
        ...data.named.find((each) => +each.threshold === thresholds[i]),
        threshold: String(threshold),
      };
    }

    return { thresholds, last, position, snap, counts, figures };
  }

  // Returns a function that moves a cursor on the first three charts: the precision-recall curve, and two by score.
  function cursors(panel, { box: [, , left, right, top, bottom], low, high }) {
    const [dot, ...lines] = [...panel.closest(".scores").querySelectorAll(".chart > svg")].slice(0, 3).map((svg, i) =>
      svg.appendChild(document.createElementNS(svg.namespaceURI, i ? "line" : "circle")));
    const set = (mark, values) => Object.entries({ class: "cursor", ...values }).forEach((each) => mark.setAttribute(...each));
    const across = (share) => left + (right - left) * Math.min(Math.max(share || 0, 0), 1);
    return (threshold, { tp, fp, fn }, isShown) => {
      const visibility = isShown ? "visible" : "hidden", x = across((threshold - low) / (high - low));
      const cy = bottom - (bottom - top) * (tp / (tp + fp) || 0);
      set(dot, { cx: across(tp / (tp + fn)), cy, r: tp + fp ? 4 : 0, visibility });
      lines.forEach((line) => set(line, { x1: x, x2: x, y1: top, y2: bottom, visibility }));
    };
  }

  // Keeps a value for the browser's Back. A sandboxed frame has no storage, and does without.
  function memory(name) {
    const key = `${location.pathname} ${name}`;
    const attempt = (action) => { try { return action(); } catch { return null; } };
    const isReturn = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
    return {
      recalled: parse((isReturn && attempt(() => sessionStorage.getItem(key))) || ""),
      keep: (value) => attempt(() => sessionStorage.setItem(key, value)),
    };
  }

  function slider(panel) {
    const data = JSON.parse(panel.querySelector("script").textContent), stops = readStops(data);
    const [typed, range, said, reset] = ["[type=text]", "[type=range]", ".said", ".reset"].map((each) => panel.querySelector(each));
    const moveCursors = cursors(panel, data.chart), { recalled, keep } = memory(typed.id);
    let current;

    function show(threshold) {
      const texts = stops.figures(threshold), i = stops.position(threshold);
      panel.querySelectorAll("[data-show]").forEach((each) => { each.textContent = texts[each.dataset.show]; });
      range.value = i;
      range.setAttribute("aria-valuetext", `${threshold}: recall ${texts.recall}, precision ${texts.precision}`);
      moveCursors(threshold, stops.counts(i), threshold !== data.start);
      keep((current = threshold));
    }

    function say(text, isInvalid = false) {
      said.textContent = text;
      typed.setAttribute("aria-invalid", isInvalid);
    }

    function choose(threshold) {
      show(threshold);
      typed.value = threshold;
      say("");
    }

    function readTyped() {
      const asked = parse(typed.value);
      if (isNaN(asked)) return say(`Type a number. Still showing ${current}.`, true);
      show(stops.snap(asked));
      say(current === asked ? "" : `Showing ${current}, the nearest threshold that has counts.`);
    }

    range.max = stops.last;
    range.addEventListener("input", () => choose(stops.thresholds[range.value]));
    typed.addEventListener("input", readTyped);
    reset.addEventListener("click", () => choose(data.start));
    panel.querySelectorAll("[data-mark]").forEach((mark) => {
      const threshold = data[mark.dataset.mark];
      if (threshold === null) return mark.parentElement.remove();
      mark.querySelector("b").textContent = threshold;
      mark.parentElement.style.setProperty("--at", stops.position(threshold) / stops.last);
      mark.addEventListener("click", () => choose(threshold));
    });
    // A browser that kept the page in memory may still have emptied its fields.
    addEventListener("pageshow", (event) => event.persisted && choose(current));

    choose(isNaN(recalled) ? data.start : recalled);
    for (let fold = panel; current !== data.start && (fold = fold.parentElement.closest("details")); ) fold.open = true;
    panel.hidden = false;
  }

  document.querySelectorAll(".try").forEach(slider);
})();
