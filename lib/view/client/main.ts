// The script of the page that `gcn-print --html` writes.
import { type ColumnName, COLUMNS, type FunctionView, type ModuleView } from '../model.ts';
import { Chart } from './chart.ts';
import { Column } from './column.ts';
import { html } from './dom.ts';
import { FlowGraph } from './graph.ts';
import type { Choose, Selection } from './selection.ts';
import { summaryOf } from './summary.ts';

/** As many as fit start open. */
const COLUMNS_BY_USE: readonly ColumnName[] = [
  'source',
  'assembly',
  'scheduled',
  'legal',
  'selected',
  'allocated',
  'simplified',
];
const COLUMN_WIDTH = 320;

const dataIn = <Data>(id: string): Data => JSON.parse(document.getElementById(id)?.textContent ?? '');

const module = dataIn<ModuleView>('module');
let shown: FunctionView | undefined;
let selection: Selection | undefined;

const choose: Choose = (column, row, rows) => {
  const lines = shown?.columns[column]?.lines ?? [];
  select({ column, row, rows, lines: new Set((rows ?? [row]).map((each) => lines[each]).filter((line) => line > 0)) });
};

const columns = COLUMNS.map((name) => new Column(name, choose));
const chart = new Chart(choose);
const graph = new FlowGraph(choose);
const summary = html('div', { class: 'summary' });
const picker = html('select', { 'aria-label': 'function' });
const search = html('input', { type: 'search', placeholder: 'Find; Enter for the next', 'aria-label': 'find' });

function select(next: Selection | undefined): void {
  selection = next;
  for (const part of [...columns, chart, graph]) part.select(next);
}

function show(index: number): void {
  const view = (shown = { ...module.functions[index], columns: dataIn<FunctionView['columns']>(`columns-${index}`) });
  picker.selectedIndex = index;
  summary.replaceChildren(...summaryOf(view));
  for (const column of columns) column.show(view.columns[column.name]);
  chart.show(view);
  graph.show(view);
  select(undefined);
}

/** The one that the address names, else the first kernel. */
function showAddressed(): void {
  const { functions } = module;
  const named = functions.findIndex(({ name }) => `#${encodeURIComponent(name)}` === location.hash);
  show(
    named >= 0
      ? named
      : Math.max(
          functions.findIndex(({ isEntryPoint }) => isEntryPoint),
          0,
        ),
  );
}

/** The browser's own search sees only the rows in sight. This one goes on from the selection, through the open columns. */
function findNext(text: string): void {
  const places = columns.flatMap(({ name, listing, panel }) =>
    panel.isOpen() ? listing.texts.flatMap((each, row) => (each.includes(text) ? [{ name, row }] : [])) : [],
  );
  const { column = 'source', row: from = -1 } = selection ?? {};
  const next =
    places.find(({ name, row }) => (name === column ? row > from : COLUMNS.indexOf(name) > COLUMNS.indexOf(column))) ??
    places.at(0);
  search.ariaInvalid = String(!next);
  if (next) choose(next.name, next.row);
}

function start(): void {
  for (const { name, figures } of module.functions)
    picker.append(html('option', {}, `${name} (${figures.vgprs} VGPRs)`));
  picker.onchange = () => (location.hash = encodeURIComponent(module.functions[picker.selectedIndex].name));
  search.addEventListener('keydown', ({ key }) => key === 'Enter' && search.value && findNext(search.value));
  addEventListener('keydown', ({ key }) => key === 'Escape' && select(undefined));
  addEventListener('hashchange', showAddressed);
  const legend = html(
    'p',
    {},
    'Click a row to see what it became and where it came from. ',
    html('span', { class: 'key divergent' }, 'divergent'),
  );
  document.body.append(
    html('header', {}, html('h1', {}, document.title), picker, search, legend),
    html('div', { class: 'overview' }, summary, chart.element),
    html('main', {}, ...[...columns, graph].map(({ panel }) => panel.element)),
  );
  showAddressed();
  const present = COLUMNS_BY_USE.filter((name) => shown?.columns[name]);
  const open = present.slice(0, Math.max(Math.floor(innerWidth / COLUMN_WIDTH) - 1, 2));
  for (const { name, panel } of columns) panel.setOpen(open.includes(name));
  graph.panel.setOpen(innerWidth >= 3 * COLUMN_WIDTH);
}

document.title = `${module.file} on ${module.target}`;
if (module.functions.length > 0) start();
else document.body.append(html('header', {}, html('h1', {}, document.title), html('p', {}, 'No function has code.')));
