//! Exports each MPI function under all of its C names.
//!
//! The function's own tokens pass through untouched, so the debugger shows the text as written.
//! One variable, `entry`, is declared before them. The macro adds no call and no branch.

mod entry;
mod widths;

use proc_macro::{Group, Ident, TokenStream, TokenTree};

/// Exports `MPI_X`, and `PMPI_X` as a jump to it. If the signature uses an alias such as `Count`,
/// the same text is compiled again with the wide types, as `MPI_X_c` and `PMPI_X_c`.
#[proc_macro_attribute]
pub fn mpi_call(_arguments: TokenStream, function: TokenStream) -> TokenStream {
    let mut after_fn = function.clone().into_iter().skip_while(|token| !is_word(token, "fn"));
    let (Some(TokenTree::Ident(name)), Some(TokenTree::Group(parameters))) =
        (after_fn.nth(1), after_fn.next())
    else {
        return rust(r#"compile_error!("mpi_call belongs on a function");"#);
    };
    let name = name.to_string();
    let mut output = exported(&name, function.clone());
    if uses_an_alias(parameters.stream()) {
        output.extend(rust("#[allow(clippy::useless_conversion, clippy::unnecessary_cast)]"));
        output.extend(exported(&format!("{name}_c"), widened(function, &name)));
    }
    output
}

fn exported(name: &str, function: TokenStream) -> TokenStream {
    let profiling_name = rust(&format!(
        r#"#[unsafe(no_mangle)] #[unsafe(naked)]
        unsafe extern "C" fn P{name}() {{
            #[cfg(target_arch = "x86_64")] core::arch::naked_asm!("jmp {{}}", sym {name});
            #[cfg(target_arch = "aarch64")] core::arch::naked_asm!("b {{}}", sym {name});
        }}"#
    ));
    let function = entry::with_entry(name, function);
    [rust("#[unsafe(no_mangle)]"), function, profiling_name].into_iter().collect()
}

fn uses_an_alias(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| widths::wide(&token.to_string()).is_some())
}

/// The same tokens in the same places, but for the aliases and the function's name.
fn widened(tokens: TokenStream, name: &str) -> TokenStream {
    let widen = |token: TokenTree| {
        let mut wide: TokenTree = match &token {
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), widened(group.stream(), name)).into()
            }
            TokenTree::Ident(word) => match word.to_string() {
                text if text == name => Ident::new(&format!("{name}_c"), word.span()).into(),
                text => match widths::wide(&text) {
                    Some(wide) => Ident::new(wide, word.span()).into(),
                    None => return token,
                },
            },
            _ => return token,
        };
        wide.set_span(token.span());
        wide
    };
    tokens.into_iter().map(widen).collect()
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident.to_string() == word)
}

fn rust(text: &str) -> TokenStream {
    text.parse().expect("the macro's own text is Rust")
}
