'use strict';

function sortBy(heading) {
  const body = heading.closest('table').tBodies[0];
  const isNumeric = heading.classList.contains('number');
  const order = heading.getAttribute('aria-sort');
  const descending = order ? order === 'ascending' : isNumeric;
  const compare = isNumeric
    ? (a, b) => (a.dataset.amount ?? -1) - (b.dataset.amount ?? -1)
    : (a, b) => a.textContent.localeCompare(b.textContent, 'en', { numeric: true });
  const cell = (row) => row.cells[heading.cellIndex];
  body.append(...[...body.rows].sort((a, b) => (descending ? -1 : 1) * compare(cell(a), cell(b))));
  for (const other of heading.parentElement.cells) other.removeAttribute('aria-sort');
  heading.setAttribute('aria-sort', descending ? 'descending' : 'ascending');
}

function zoomTo(call) {
  const extent = (box) => ['--left', '--width'].map((name) => Number(box.style.getPropertyValue(name)));
  const [from, span] = extent(call);
  call.parentElement.style.setProperty('--from', from);
  call.parentElement.style.setProperty('--span', span);
  for (const box of call.parentElement.children) {
    const [left, width] = extent(box);
    const overlap = Math.min(left + width, from + span) - Math.max(left, from);
    box.hidden = overlap < Math.min(width, span) / 2;
  }
}

document.addEventListener('click', ({ target }) => {
  const heading = target.closest('.sortable th');
  const call = target.closest('.flame div');
  if (heading) sortBy(heading);
  if (call) zoomTo(call);
});
