#!/usr/bin/env bash
# Installs the packed tarball outside the checkout, makes it read-only, and uses the commands, the library and its types.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
folder=$(mktemp -d)
trap 'chmod -R u+w "$folder"; rm -rf "$folder"' EXIT
cd "$folder"

tarball=$(npm pack --silent --ignore-scripts "$root" | tail -1)
echo '{ "type": "module" }' >package.json
npm install --silent --no-audit --no-fund "./$tarball"
chmod -R a-w node_modules
PATH=$folder/node_modules/.bin:$PATH

cp "$root/cmds/build/warm-up.ll" f.ll
ll-parse f.ll | gcn-isel --mcpu=tonga | gcn-emit >piped.s
grep -q s_endpgm piped.s

cat >use.js <<'END'
import { readFileSync } from 'node:fs';
import { compile } from 'llgcn';
process.stdout.write((await compile(readFileSync('f.ll', 'utf8'), { mcpu: 'tonga' })).output);
END
node use.js | cmp - piped.s

cat >typed.ts <<'END'
import { compile } from 'llgcn';
export const bytes: Uint8Array = (await compile('', { filetype: 'hsaco' })).output;
// @ts-expect-error: a processor is named by a string.
await compile('', { mcpu: 900 });
END
"$root/node_modules/.bin/tsc" --noEmit --strict --target es2023 --module nodenext typed.ts
echo 'The package installs and works.'
