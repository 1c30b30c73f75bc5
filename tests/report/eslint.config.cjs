// tsc finds undefined names, and knows the browser's.
module.exports = [
    require('@eslint/js').configs.recommended,
    {
        languageOptions: { sourceType: 'script' },
        rules: {
            'no-undef': 'off',
            'eqeqeq': 'error',
            'prefer-const': 'error',
            'no-restricted-properties': ['error', ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map(
                property => ({ property, message: 'Names must stay text: use textContent.' }))],
        },
    },
];
