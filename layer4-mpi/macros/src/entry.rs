//! The statement that notes which call a thread is in, for narration, traces and reports.

use proc_macro::{Delimiter, Group, Span, TokenStream, TokenTree};

use crate::is_word;
use crate::rust;

/// `function`, with the note as its first statement. Clocks and handle conversions, which return no
/// `Outcome`, are left alone.
pub fn noted(name: &str, function: TokenStream) -> TokenStream {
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
            && let Some((kind, conversion)) = recorded_as(kind)
        {
            signature += &format!(" {name}:{kind}");
            words += &format!("{name}{conversion},");
        }
    }
    let is_alone = body.stream().into_iter().any(|token| is_word(&token, "enter"));
    let note = rust(&format!(
        "static FUNCTION: crate::services::observe::Function = crate::services::observe::Function::new({signature:?});
        let this_entry = crate::services::observe::Entry {{ function: &FUNCTION, words: &[{words}] }};
        let _is_current = this_entry.begin({is_alone});"
    ));
    // A debugger then takes the note for a part of the body's first line.
    let first_line = body.stream().into_iter().next().map_or(body.span(), |token| token.span());
    let statements = placed(note, first_line).into_iter().chain(body.stream());
    let mut new_body = Group::new(Delimiter::Brace, statements.collect());
    new_body.set_span(body.span());
    tokens.pop();
    tokens.into_iter().chain([new_body.into()]).collect()
}

/// For the types that are worth noting: a letter for the kind, and how to make a word of one.
fn recorded_as(type_name: &str) -> Option<(char, &'static str)> {
    Some(match type_name {
        "c_int" | "Count" | "ByteCount" | "Displacement" | "MPI_Count" | "MPI_Aint"
        | "MPI_Offset" => ('n', " as usize"),
        "In<c_void>" | "Out<c_void>" => ('b', ".raw().expose_provenance()"),
        "Out<MPI_Request>" => ('r', ".raw().expose_provenance()"),
        "MPI_Comm" => ('c', ".0"),
        "MPI_Datatype" => ('d', ".0"),
        "MPI_Op" => ('o', ".0"),
        "MPI_Win" | "MPI_File" => ('h', ".0"),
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
