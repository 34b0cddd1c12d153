// These run in the page, in either browser, so they can use nothing from outside themselves.

/** The drawn rows of a table: objects by column, and `{ group }` for the head of a group. */
export function readRows(grid, which) {
  const texts = (row) => [...row.children].map((cell) => cell.textContent);
  const titles = texts(grid.querySelector(".head"));
  return [...grid.querySelectorAll(`.list-body .row:not(.pending)${which}`)].map((row) =>
    row.ariaExpanded ? { group: texts(row) } : Object.fromEntries(texts(row).map((text, i) => [titles[i], text]))
  );
}

/** How high a chart's topmost line is at a share of its width, as a share of its height. Null where there is none. */
export function readLineHeight(figure, share) {
  const canvas = figure.querySelector("canvas"), origin = canvas.getBoundingClientRect();
  const { left, top, width, height } = figure.querySelector(".u-over").getBoundingClientRect();
  const column = [left - origin.left + width * share, top - origin.top, 1, height].map((n) => n * devicePixelRatio);
  const { data } = canvas.getContext("2d").getImageData(...column);
  for (let at = 0; at < data.length; at += 4) {
    const colour = data.slice(at, at + 3);
    // The grid is grey, and the area under a line is faint.
    if (data[at + 3] > 100 && Math.max(...colour) - Math.min(...colour) > 60) return 1 - at / data.length;
  }
  return null;
}
