// Shows the figures of one day, week or month of a chart or strip: on hover, on a tap, and by the arrow keys.
(() => {
  const box = document.querySelector(".readout"), band = document.querySelector(".span");
  const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
  const element = (tag, textContent, className = "") => Object.assign(document.createElement(tag), { textContent, className });

  function dayName(first, offset, withYear) {
    const day = new Date(Date.parse(first) + offset * 864e5);
    return `${day.getUTCDate()} ${MONTHS[day.getUTCMonth()]}${withYear ? ` ${day.getUTCFullYear()}` : ""}`;
  }

  // The point of a series that covers a day, with its first and last day.
  function pointOn(series, day) {
    for (let i = 0, from = series.start; i < series.figures.length; i++) {
      const to = from + (series.lengths?.[i] ?? 1) - 1;
      if (from <= day && day <= to) return { series, i, from, to };
      from = to + 1;
    }
  }

  function line({ series, i }) {
    const row = element("div", `${series.name} `);
    row.append(element("b", series.figures[i] === "–" ? "no figure" : series.figures[i]));
    if (series.counts?.[i]) row.append(" ", element("span", `${series.counts[i]} ${series.noun}`, "soft"));
    return row;
  }

  const hide = () => { box.hidden = band.hidden = true; };

  function attach(chart) {
    const plot = chart.querySelector(".plot") ?? chart;
    let data, span;
    const load = () => (data ??= JSON.parse(chart.dataset.readout));

    function show(wanted) {
      const { first, days, series } = load(), day = Math.max(0, Math.min(days - 1, wanted));
      const chosen = chart.dataset.series?.split(",").map((i) => series[i]) ?? series;
      const points = chosen.map((each) => pointOn(each, day)).filter(Boolean);
      span = points[0] ?? { from: day, to: day };
      const title = (span.from < span.to ? `${dayName(first, span.from)} to ` : "") + dayName(first, span.to, true);
      box.replaceChildren(element("b", title), ...(points.length ? points.map(line) : [element("div", "No figure yet")]));
      box.hidden = band.hidden = false;

      const area = plot.getBoundingClientRect(), step = area.width / days, page = document.documentElement;
      const left = area.left + step * span.from, width = Math.max(step * (span.to - span.from + 1), 2);
      const place = (mark, x, y) => Object.assign(mark.style, { left: `${x + scrollX}px`, top: `${y + scrollY}px` });
      Object.assign(place(band, left, area.top), { width: `${width}px`, height: `${area.height}px` });
      box.style.left = 0;  // so that the window's edge does not squeeze it while it is measured
      const x = Math.max(4, Math.min(left + (width - box.offsetWidth) / 2, page.clientWidth - box.offsetWidth - 4));
      const above = area.top - box.offsetHeight - 6;
      place(box, x, above >= 0 ? above : area.bottom + 6);
    }

    function point(event) {
      const area = plot.getBoundingClientRect();
      show(Math.floor((event.clientX - area.left) / area.width * load().days));
    }

    function step(event) {
      if (event.key === "Escape") return hide();
      const { days } = load(), { from, to } = span ?? { from: days, to: days };
      const day = { ArrowLeft: from - 1, ArrowRight: to + 1, PageUp: from - 30, PageDown: to + 30, Home: 0, End: days }[event.key];
      if (day === undefined || event.altKey || event.metaKey) return;
      event.preventDefault();
      show(day);
    }

    // The keyboard starts on the newest measured figure.
    function newest() {
      const { start, figures, lengths } = load().series[0];
      return start + (lengths?.reduce((sum, each) => sum + each) ?? figures.length) - 1;
    }

    chart.tabIndex = 0;
    chart.setAttribute("role", "group");
    chart.setAttribute("aria-label", `${chart.querySelector("figcaption")?.textContent ?? "Over time"}: the arrow keys read its figures`);
    chart.addEventListener("pointerdown", point);
    chart.addEventListener("pointermove", point);
    chart.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && hide());
    chart.addEventListener("focus", () => chart.matches(":focus-visible") && show(newest()));
    chart.addEventListener("blur", (event) => !event.relatedTarget?.matches("[data-readout]") && hide());
    chart.addEventListener("keydown", step);
  }

  document.querySelectorAll("[data-readout]").forEach(attach);
  addEventListener("pointerdown", (event) => !event.target.closest("[data-readout]") && hide());
  addEventListener("resize", hide);
})();
