// One self-contained page. All that comes from the input is inside JSON, and the script shows it only as text.
import type { ModuleView } from './model.ts';

/** Built from client/. */
export interface PageAssets {
  readonly script: string;
  readonly style: string;
}

/** Without `<`, nothing can end the element. */
const dataElement = (id: string, data: unknown): string =>
  `<script type="application/json" id="${id}">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>\n`;

/** Each function is an element of its own, which is parsed only when it is shown. */
export function* renderPage(view: ModuleView, { script, style }: PageAssets): Generator<string> {
  yield `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>llgcn</title>
<style>${style}</style>
<body>
<noscript>This page needs JavaScript.</noscript>
`;
  yield dataElement('module', { ...view, functions: view.functions.map((each) => ({ ...each, columns: {} })) });
  for (const [index, { columns }] of view.functions.entries()) yield dataElement(`columns-${index}`, columns);
  yield `<script>${script}</script>\n</body>\n</html>\n`;
}
