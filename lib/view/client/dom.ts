// Elements are only ever built here, from nodes and text, so nothing from the input can become markup.

type Attributes = Readonly<Record<string, string | number>>;
type Child = Node | string;

function fill<Made extends Element>(made: Made, attributes: Attributes, children: readonly Child[]): Made {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

export const html = <Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
) => fill(document.createElement(tag), attributes, children);

export const svg = <Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
) => fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export function button(attributes: Attributes, action: () => void, ...children: Child[]): HTMLButtonElement {
  return Object.assign(html('button', { type: 'button', ...attributes }, ...children), { onclick: action });
}

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** A column of the page, which folds into a narrow tab. `onOpen` is called once it has its size. */
export function panel(name: string, hint: string, tools: readonly Child[], body: Element, onOpen: () => void) {
  const title = button({ class: 'title', title: hint }, () => setOpen(!isOpen()), name);
  const element = html('section', { class: 'panel', 'data-name': name }, html('header', {}, title, ...tools), body);
  const isOpen = (): boolean => title.ariaExpanded === 'true';
  const setOpen = (open: boolean): void => {
    title.ariaExpanded = String(open);
    element.classList.toggle('folded', !open);
    if (open) onOpen();
  };
  return { element, isOpen, setOpen };
}

export type Panel = ReturnType<typeof panel>;
