// A click on a header sorts by its column, numbers from the highest; a second click turns the order.
// Numbers sort by their exact value, empty cells stay last, and ties keep the order in which the page came.
for (const table of document.querySelectorAll("table")) {
  const body = table.tBodies[0];
  const originalRows = [...body.rows];
  const headers = [...table.querySelectorAll("th")];

  for (const header of headers) {
    const numeric = header.classList.contains("number");
    const keyOf = (row) => row.cells[header.cellIndex].dataset.key ?? row.cells[header.cellIndex].textContent;
    const toNumber = (key) => Number(key.replace("inf", "Infinity"));
    const order = (a, b) => (numeric ? toNumber(a) - toNumber(b) : a.localeCompare(b, undefined, { numeric: true }));

    header.addEventListener("click", () => {
      const before = header.getAttribute("aria-sort");
      const ascending = before ? before === "descending" : !numeric;
      const compare = (a, b) => (a === "") - (b === "") || (ascending ? order(a, b) : order(b, a)) || 0;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      body.append(...[...originalRows].sort((a, b) => compare(keyOf(a), keyOf(b))));
    });
  }
}

// A table that is larger than its box says so, since many browsers show no scroll bar.
for (const box of document.querySelectorAll(".scroll")) {
  const hint = box.previousElementSibling;
  new ResizeObserver(() => {
    const sideways = box.scrollWidth > box.clientWidth + 1 && "sideways for more columns →";
    const down = box.scrollHeight > box.clientHeight + 1 && `down for all ${box.querySelector("tbody").rows.length} rows ↓`;
    const ways = [sideways, down].filter(Boolean);
    hint.textContent = `Scroll ${ways.join(" and ")}`;
    hint.hidden = !ways.length;
  }).observe(box);
}
