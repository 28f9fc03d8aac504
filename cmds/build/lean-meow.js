import { readFileSync } from 'node:fs';

const FIRST_UNUSED = 'const debug$1 = (';
const NEXT_USED = 'const handlePreserveConsecutiveUppercase =';

/** Our flags' names are ASCII, and each Unicode class in a regular expression costs a start half a millisecond. */
// prettier-ignore
const ASCII_CLASSES = { Lu: 'A-Z', Uppercase_Letter: 'A-Z', Ll: 'a-z', Lowercase_Letter: 'a-z', Alpha: 'A-Za-z', N: '0-9' };

const withAsciiClasses = (source) =>
  source.replace(/\\p\{(\w+)\}(?=([^[\]\n]*\])?)/g, (whole, name, restOfSet) => {
    const range = ASCII_CLASSES[name];
    return range === undefined ? whole : restOfSet ? range : `[${range}]`;
  });

/**
 * meow ships its dependencies as one file, four fifths of which find and normalise a package.json. That part costs
 * each start about 15 ms, and our commands hand meow their own name and version. If meow's file changes, it stays whole.
 */
export const leanMeow = {
  name: 'lean-meow',
  setup(build) {
    // Importing a built-in module's default copies all its properties.
    build.onResolve({ filter: /^node:process$/ }, ({ importer }) =>
      importer.includes('meow') ? { path: 'process', namespace: 'global' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'global' }, () => ({ contents: 'export default process;' }));
    build.onLoad({ filter: /meow[\\/]build[\\/]dependencies\.js$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      const [start, end] = [source.indexOf(FIRST_UNUSED), source.indexOf(NEXT_USED)];
      if (start < 0 || end < start) return undefined;
      const standIns = 'function normalizePackageData() {}\nfunction readPackageUpSync() {}\n';
      return { contents: withAsciiClasses(source.slice(0, start) + standIns + source.slice(end)) };
    });
  },
};
