// Numbers sort by their exact key, the highest first; a second click turns the order. Empty cells stay last.
for (const header of document.querySelectorAll("th")) {
  header.addEventListener("click", () => {
    const table = header.closest("table"), body = table.tBodies[0], numeric = header.classList.contains("n");
    const before = header.getAttribute("aria-sort"), up = before ? before === "descending" : !numeric;
    for (const other of table.querySelectorAll("th")) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", up ? "ascending" : "descending");
    const key = (row) => row.cells[header.cellIndex].dataset.key ?? row.cells[header.cellIndex].textContent;
    const order = (a, b) => (numeric ? a - b : a.localeCompare(b, undefined, { numeric: true }));
    const compare = (a, b) => (a === "") - (b === "") || (up ? order(a, b) : order(b, a));
    body.append(...[...body.rows].sort((a, b) => compare(key(a), key(b))));
  });
}
