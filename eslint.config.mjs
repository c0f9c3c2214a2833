import grafana from '@grafana/eslint-config';
import typescript from 'typescript-eslint';

const tests = ['**/*.test.{ts,tsx}', '**/testing/**', 'tests/**'];

export default [
  { ignores: ['build', 'dist', '.data', 'test-results', 'coverage', 'bench/jvm/target'] },
  ...[grafana].flat(),
  {
    files: ['**/*.{ts,tsx}'],
    rules: {
      ...Object.assign({}, ...typescript.configs.recommended.map((config) => config.rules)),
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      'react/prop-types': 'off',
      'react/react-in-jsx-scope': 'off',
    },
  },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: tests,
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
    },
  },
  {
    files: ['src/**/*.{ts,tsx}'],
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          name: '@grafana/ui',
          importNames: ['Combobox', 'MultiCombobox', 'Select', 'MultiSelect', 'TagsInput'],
          message: 'It drops typed text. Use ChoiceBox or ChoicesBox, in components/inputs.',
        },
      ],
    },
  },
  {
    files: [
      'engine/{accumulators,batch,expressions,operators,periods,plan,results,sessions,solution,state,streams,time,topology,values}/**/*.ts',
    ],
    ignores: tests,
    rules: {
      'no-restricted-globals': ['error', 'setTimeout', 'setInterval', 'setImmediate', 'process', 'fetch'],
      'no-restricted-properties': [
        'error',
        { object: 'Date', property: 'now', message: 'Core takes the time as an argument.' },
        { object: 'Math', property: 'random', message: 'Core is deterministic.' },
      ],
    },
  },
];
