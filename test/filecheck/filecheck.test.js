import t from 'tap';
import { filecheck } from '../../lib/filecheck/index.ts';

// prettier-ignore
const VERDICTS = [
  ['CHECK: a\nCHECK-NEXT: b',                       'a\nb\n',      0],
  ['CHECK: a\nCHECK-NEXT: b',                       'a\n\nb\n',    1],
  ['CHECK: a\nCHECK-NOT: b\nCHECK: c',              'a b c',       1],
  ['CHECK-DAG: b\nCHECK-DAG: a',                    'a b',         0],
  ['CHECK-DAG: a\nCHECK-DAG: a',                    'a',           1],
  ['CHECK: [[X:a|ab]]\nCHECK: <[[X]]>',             'ab <ab>',     0],
  ['CHECK: [[R:v[0-9]+]], [[R]]',                   'v1, v2',      1],
  ['CHECK: [[#%x,N:]]\nCHECK: [[#N+1]]',            'ff 100',      0],
  ['CHECK: {{(a*)*b}}',                             'a'.repeat(99), 1],
  ['CHECK: {{(}}',                                  'a',           2],
  ['\ufeffCHECK: é\r\nCHECK-SAME: b\r\n',           'é\t b\r\n',   0],
];

t.test('verdicts', async (t) => {
  for (const [checks, input, status] of VERDICTS) t.equal(filecheck(checks, input).status, status, checks);
});

t.test('a misspelled directive is named', async (t) => {
  const checks = 'CHECK: a\nCHECK-NXET: b\n';
  t.match(filecheck(checks, 'a').diagnostics, [{ severity: 'warning', line: 2, message: /'CHECK-NEXT:'/ }]);
  t.equal(filecheck(checks, 'a', { strictDirectives: true }).status, 2);
});
