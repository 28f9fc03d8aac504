import { builtinModules } from 'node:module';
import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const forbid = (...patterns) => ({ 'no-restricted-imports': ['error', { patterns }] });
const upward = (...folders) => ({
  group: folders.map((folder) => `**/${folder}/*`),
  message: 'Imports point one way: cmds, pipelines, lib.',
});
const nodeOnly = {
  regex: `^(node:.*|execa|meow|${builtinModules.join('|')})$`,
  message: 'lib also runs in a browser.',
};

export default typescript.config(
  { ignores: ['dist', '.tap'] },
  js.configs.recommended,
  {
    files: ['**/*.ts'],
    extends: [typescript.configs.strict],
    rules: { '@typescript-eslint/prefer-literal-enum-member': ['error', { allowBitwiseExpressions: true }] },
  },
  { files: ['**/*.{js,cjs}'], languageOptions: { globals: globals.node } },
  { files: ['pipelines/**'], rules: forbid(upward('cmds')) },
  {
    files: ['lib/**'],
    rules: {
      ...forbid(upward('cmds', 'pipelines'), nodeOnly),
      'no-restricted-globals': ['error', 'process', 'Buffer', 'require'],
    },
  },
);
