// For all JavaScript in the project. Paths start at the top of the checkout.
import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build*/', '**/node_modules/'] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: ['error', 'smart'],
      'no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { files: ['web/**'], languageOptions: { globals: globals.browser } },
  { files: ['tests/**', 'packaging/**'], languageOptions: { globals: globals.node } },
  // Parts of these run in the page.
  { files: ['tests/browser/**'], languageOptions: { globals: globals.browser } },
];
