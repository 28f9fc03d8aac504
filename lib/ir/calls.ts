import { imageVariantOf, isImageOperation } from './intrinsics.ts';
import { type Attributes, type Global, NO_ATTRIBUTES, PLAIN_ATTRIBUTES } from './module.ts';
import type { Type } from './types.ts';
import { Detail } from './values.ts';

/** The `detail` of a call through the function type `type`. Without `attributes`, the call site has none. */
export function callDetail(type: Type, callee: Global | undefined, count: number, attributes?: Attributes): Detail {
  const detail = new Detail();
  detail.type = type;
  detail.attributes = attributes ?? { ...PLAIN_ATTRIBUTES, parameters: new Array(count).fill(NO_ATTRIBUTES) };
  if (callee && isImageOperation(callee.intrinsic)) detail.text = imageVariantOf(callee.name);
  return detail;
}
