// What the book needs beyond its theme. It runs once the page and Sphinx's search tools have loaded.

// Keep a name such as CS-TS whole in a query, as conf.py does in the index. "in-flight" is no name.
splitQuery = (query) =>
  (query.match(/\b[A-Za-z]{2}(?:-[A-Za-z]+)+|[\p{Letter}\p{Number}_]+/gu) ?? []).flatMap((word) =>
    stopwords.has(word.split("-")[0].toLowerCase()) ? word.split("-") : word,
  );

// Sphinx quotes the page around a word's stem, but "polici" is not in "policy". Nor is the toolbar worth quoting.
const summarise = Search.makeSearchSummary;
Search.makeSearchSummary = (page, stems, anchor) =>
  summarise(page, [...stems].map((stem) => stem.replace(/(?<=...)[ie]$/, "")), anchor || "article");

// A word in the findings ranks just above the same word in a chapter's heading, and below an exact name in the API.
Scorer.score = ([page, , , , score]) => (page === "00_start_here" ? score + Scorer.title - Scorer.term + 0.5 : score);

// A tap shows a figure at its full size, and another fits it to the page again.
for (const image of document.querySelectorAll(".cell_output img")) {
  const button = document.createElement("button");
  button.className = "zoom";
  button.ariaPressed = "false";
  button.onclick = () => (button.ariaPressed = String(button.ariaPressed === "false"));
  const frame = document.createElement("div");
  frame.className = "zoom-frame";
  image.replaceWith(frame);
  frame.append(button);
  button.append(image);
}

// On a phone each piece of advice is a card, in which every cell needs its column's heading.
for (const cell of document.querySelectorAll("#which-policy-to-use table.table td")) {
  cell.dataset.heading = cell.closest("table").rows[0].cells[cell.cellIndex].textContent;
}

// A row's labels are a DataFrame's index, or a Markdown table's first column. A MultiIndex leaves the outer ones out of
// the rows that they span.
function labelsByLevel(table) {
  const levels = table.querySelectorAll("tbody tr:first-child th").length || 1;
  const labels = Array.from({ length: levels }, () => []);
  for (const row of table.rows) {
    const spanned = row.matches("tbody tr:has(th)") ? levels - row.querySelectorAll("th").length : 0;
    [...row.cells].slice(0, levels - spanned).forEach((cell, index) => labels[spanned + index].push(cell));
  }
  return labels;
}

// Each level stops beside the one before. Labels that cannot wrap to fit their room first slide partly out of the frame.
function pinLabels(table, frame) {
  const labels = labelsByLevel(table);
  const widths = labels.map((cells) => cells.at(-1).getBoundingClientRect().width);
  const room = Math.min(0.45 * innerWidth, 0.65 * frame.clientWidth); // On a phone, the first is the less.
  let left = Math.min(0, room - widths.reduce((sum, width) => sum + width));
  labels.forEach((cells, level) => {
    for (const cell of cells) cell.style.setProperty("--left", `${left}px`);
    left += widths[level];
  });
}

// Mark a frame while its content is wider. Its scrollWidth would not do, as that counts MathJax's hidden MathML.
function watchWidth(content, frame) {
  const mark = () => {
    const isCut = content.offsetWidth > frame.clientWidth + 1;
    if (isCut && content.matches("table")) pinLabels(content, frame);
    frame.classList.toggle("cut", isCut);
  };
  const observer = new ResizeObserver(() => requestAnimationFrame(mark)); // The hint itself resizes the frame.
  observer.observe(content);
  observer.observe(frame);
}

for (const table of document.querySelectorAll(".text_html table, .pst-scrollable-table-container table")) {
  const labels = labelsByLevel(table);
  table.style.setProperty("--levels", labels.length);
  for (const cell of labels.flat()) {
    cell.classList.add("row-label");
    if (cell.matches("tbody th")) {
      const text = document.createElement("div"); // A cell takes no max-width.
      text.append(...cell.childNodes);
      cell.append(text);
    }
  }
  watchWidth(table, table.closest(".text_html, .pst-scrollable-table-container"));
}
window.MathJax?.startup?.promise.then(() => {
  for (const formula of document.querySelectorAll("mjx-math")) watchWidth(formula, formula.parentElement);
});
