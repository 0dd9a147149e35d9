//! Declares `entry` in an entry point, as C declares `__func__`: its name and main arguments.

use proc_macro::{Delimiter, Group, Span, TokenStream, TokenTree};

use crate::is_word;
use crate::rust;

/// `function`, with `entry` declared at the top. Clocks and handle conversions, which return no
/// `Outcome`, are left alone.
pub fn with_entry(name: &str, function: TokenStream) -> TokenStream {
    let mut tokens = Vec::from_iter(function.clone());
    let parameters = tokens.iter().skip_while(|token| !is_word(token, "fn")).nth(2);
    let (Some(TokenTree::Group(parameters)), [.., result, TokenTree::Group(body)]) =
        (parameters, &tokens[..])
    else {
        return function;
    };
    if !is_word(result, "Outcome") {
        return function;
    }
    let (mut signature, mut words) = (name.to_string(), String::new());
    for parameter in parameters.stream().to_string().replace(char::is_whitespace, "").split(',') {
        if let Some((name, kind)) = parameter.split_once(':').filter(|it| !it.0.starts_with('_'))
            && let Some((kind, word)) = recorded_as(name, kind)
        {
            signature += &format!(" {name}:{kind}");
            words += &format!("{word},");
        }
    }
    let declaration = rust(&format!(
        "#[allow(clippy::undocumented_unsafe_blocks, clippy::missing_transmute_annotations)]
        let entry = crate::base::entry::Entry {{ signature: {signature:?}, words: &[{words}] }};"
    ));
    // A debugger then takes the declaration for a part of the body's first line.
    let first_line = body.stream().into_iter().next().map_or(body.span(), |token| token.span());
    let statements = placed(declaration, first_line).into_iter().chain(body.stream());
    let mut new_body = Group::new(Delimiter::Brace, statements.collect());
    new_body.set_span(body.span());
    tokens.pop();
    tokens.into_iter().chain([new_body.into()]).collect()
}

/// For the types that are worth recording: a letter for the kind, and the argument as a word.
fn recorded_as(name: &str, type_name: &str) -> Option<(char, String)> {
    // `In` and `Out` are bare pointers. A method would do, but `step` in gdb would go into it.
    let (address, handle) =
        (format!("unsafe {{ core::mem::transmute({name}) }}"), format!("{name}.0"));
    Some(match type_name {
        "c_int" | "Count" | "ByteCount" | "Displacement" | "MPI_Count" | "MPI_Aint"
        | "MPI_Offset" => ('n', format!("{name} as usize")),
        "In<c_void>" | "Out<c_void>" => ('b', address),
        "Out<MPI_Request>" => ('r', address),
        "MPI_Comm" => ('c', handle),
        "MPI_Datatype" => ('d', handle),
        "MPI_Op" => ('o', handle),
        "MPI_Win" | "MPI_File" => ('h', handle),
        _ => return None,
    })
}

fn placed(tokens: TokenStream, span: Span) -> TokenStream {
    let place = |mut token: TokenTree| {
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), placed(group.stream(), span)).into();
        }
        token.set_span(span);
        token
    };
    tokens.into_iter().map(place).collect()
}
