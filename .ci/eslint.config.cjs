// ESLint's recommended rules, for scripts that run in a browser.
module.exports = [
  require("@eslint/js").configs.recommended,
  { files: ["**/*.js"], languageOptions: { sourceType: "script", globals: require("globals").browser } },
];
