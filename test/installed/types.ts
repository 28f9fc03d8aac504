import { compile, filecheck } from 'llgcn';

export const bytes: Uint8Array = (await compile('', { filetype: 'hsaco' })).output;
export const passed: boolean = filecheck('', '').passed;
// @ts-expect-error: a processor is named by a string.
await compile('', { mcpu: 900 });
