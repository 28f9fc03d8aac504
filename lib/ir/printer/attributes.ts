import { KEYWORD_ATTRIBUTES } from '../attribute-words.ts';
import type { AttributeSet } from '../module.ts';
import { quote } from '../spelling.ts';

export function printAttributes(set: AttributeSet | undefined): string {
  const printed = Array.from(set ?? [], ([name, value]) => {
    if (typeof value !== 'string') return `${name}(${value.text})`;
    if (!KEYWORD_ATTRIBUTES.has(name)) return value === '' ? quote(name) : `${quote(name)}=${quote(value)}`;
    if (value === '') return name;
    return name === 'align' ? `align ${value}` : `${name}(${value})`;
  });
  return printed.join(' ');
}

export const printConvention = (convention = 'ccc'): string => (convention === 'ccc' ? '' : convention);
