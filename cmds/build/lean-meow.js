import { readFileSync } from 'node:fs';

const FIRST_UNUSED = 'const debug$1 = (';
const NEXT_USED = 'const handlePreserveConsecutiveUppercase =';

/**
 * meow ships its dependencies as one file, four fifths of which find and normalise a package.json. That part costs
 * each start about 15 ms, and our commands hand meow their own name and version. If meow's file changes, it stays whole.
 */
export const leanMeow = {
  name: 'lean-meow',
  setup(build) {
    build.onLoad({ filter: /meow[\\/]build[\\/]dependencies\.js$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      const [start, end] = [source.indexOf(FIRST_UNUSED), source.indexOf(NEXT_USED)];
      if (start < 0 || end < start) return undefined;
      const standIns = 'function normalizePackageData() {}\nfunction readPackageUpSync() {}\n';
      return { contents: source.slice(0, start) + standIns + source.slice(end) };
    });
  },
};
