// A listing's caption links to its source file, which a reader of the Markdown has and this site has not.
for (const link of document.querySelectorAll("main p:has(+ pre) a")) {
    if (/\.(rs|c|h|json|toml)$/.test(link.pathname) && link.origin === location.origin) {
        link.replaceWith(...link.childNodes);
    }
}
