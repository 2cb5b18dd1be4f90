// Shows the lines of the two chosen models. Each chart holds a line for every model, in the order of the lists.
document.querySelectorAll(".compare").forEach((panel) => {
  const choices = panel.querySelector(".choices"), lists = [...choices.querySelectorAll("select")];

  function show() {
    const [first, second] = lists.map((list) => list.selectedIndex);
    panel.querySelectorAll(".chart").forEach((chart) => {
      chart.querySelectorAll("g:has(> .line)").forEach((line, i) => {
        line.setAttribute("class", i === first ? "main" : i === second ? "second" : "off");
      });
      chart.querySelectorAll(".legend span").forEach((name, i) => {
        name.lastChild.textContent = lists[i].selectedOptions[0].textContent;
      });
      chart.dataset.series = [...new Set([first, second])];
    });
  }

  choices.addEventListener("change", show);
  addEventListener("pageshow", show);  // the browser may have restored the lists
  choices.hidden = false;
  show();
});
