//! Reading the text of a description.

use crate::*;

type Result<T = ()> = std::result::Result<T, String>;

/// Adds a file's items to `api`. An error starts with its line's number.
pub fn file(api: &mut Api, text: Text) -> Result {
    let mut keyword = "";
    for (line, number) in text.lines().zip(1..) {
        let result = if line.trim().is_empty() || line.starts_with('#') {
            Ok(())
        } else if line.starts_with(' ') {
            row(api, keyword, &Vec::from_iter(line.split_whitespace()))
        } else {
            keyword = line.split(' ').next().unwrap_or_default();
            item(api, line)
        };
        result.map_err(|mistake| format!("{number}: {mistake}"))?;
    }
    Ok(())
}

fn item(api: &mut Api, line: Text) -> Result {
    let (head, doc) = (line.strip_suffix('"').and_then(|line| line.split_once('"')))
        .ok_or("an item ends with a sentence in quotes")?;
    match Vec::from_iter(head.split_whitespace())[..] {
        ["constants"] => api.constant_groups.push((doc, Vec::new())),
        ["length", name] => api.lengths.push((name, doc)),
        ["function", name, ref notes @ ..] => api.functions.push(function(name, notes, doc)?),
        ["callback", name, ref notes @ ..] => {
            api.callbacks.push(function(name, notes, doc)?);
            api.types.push(Type { name, class: Class::Callback, c: name, large: None, doc });
        }
        [keyword, name, ref notes @ ..] => api.types.push(new_type(keyword, name, notes, doc)?),
        _ => return Err("an item starts with a keyword and a name".into()),
    }
    Ok(())
}

fn new_type(keyword: Text, name: Text, notes: &[Text], doc: Text) -> Result<Type> {
    let class = match keyword {
        "integer" => Class::Integer,
        "bits" => Class::Bits,
        "enum" => Class::Enum,
        "logical" => Class::Logical,
        "real" => Class::Real,
        "handle" => Class::Handle,
        "status" => Class::Status,
        "buffer" => Class::Buffer,
        "string" => Class::String,
        "opaque" => Class::Opaque,
        _ => return Err(format!("`{keyword}` is not a keyword")),
    };
    let c = if class == Class::Opaque { "void" } else { name };
    let mut it = Type { name, class, c, large: None, doc };
    for note in notes {
        match split_note(note) {
            ("c", Some(name)) => it.c = name,
            ("large", Some(name)) => it.large = Some(name),
            _ => return Err(format!("`{note}` is not a note on a type")),
        }
    }
    Ok(it)
}

fn function(name: Text, notes: &[Text], doc: Text) -> Result<Function> {
    let mut it = Function { name, doc, ..Function::default() };
    for note in notes {
        match split_note(note) {
            ("returns", Some(name)) => it.returns = Some(name),
            ("c-only", None) => it.languages = Languages::C,
            ("fortran-only", None) => it.languages = Languages::Fortran,
            ("no-f08", None) => it.languages = Languages::NoF08,
            ("variadic", None) => it.is_variadic = true,
            ("twin", None) => it.always_has_twin = true,
            ("no-ierror", None) => it.lacks_ierror = true,
            ("deprecated", None) => it.is_deprecated = true,
            _ => return Err(format!("`{note}` is not a note on a function")),
        }
    }
    Ok(it)
}

/// Adds a row to the latest item, which began with `keyword`.
fn row(api: &mut Api, keyword: Text, words: &[Text]) -> Result {
    const HAS_ITEM: &str = "the keyword's item was added";
    if keyword == "constants" {
        api.constant_groups.last_mut().expect(HAS_ITEM).1.push(constant(words)?);
        return Ok(());
    }
    let parameters = parameters(api, words)?;
    let list = match keyword {
        "function" => &mut api.functions,
        "callback" => &mut api.callbacks,
        _ => return Err("only constants, functions and callbacks have rows".into()),
    };
    list.last_mut().expect(HAS_ITEM).parameters.extend(parameters);
    Ok(())
}

fn constant(words: &[Text]) -> Result<Constant> {
    let (name, its_type, value, form) = match *words {
        [name, its_type, value] => (name, its_type, value, Form::Plain),
        [name, its_type, value, "large-only"] => (name, its_type, value, Form::Large),
        _ => return Err("a constant is `NAME TYPE VALUE`".into()),
    };
    let number = value.strip_prefix("0x").map_or(value.parse(), |hex| i64::from_str_radix(hex, 16));
    let value = number.map_err(|_| format!("`{value}` is not a number"))?;
    let (type_name, dimensions) = (its_type.trim_end_matches("[]"), its_type.matches("[]").count());
    Ok(Constant { name, type_name, dimensions, value, form })
}

fn parameters(api: &Api, words: &[Text]) -> Result<Vec<Parameter>> {
    let copy_of = |name| match api.function(name) {
        Some(function) => Ok(function.parameters.clone()),
        None => Err(format!("there is no function `{name}` above")),
    };
    match *words {
        ["same-as", name] => copy_of(name),
        ["async-form-of", name] => {
            let class = |it: &Parameter| api.type_named(it.type_name).map(|it| it.class);
            let mut parameters = copy_of(name)?;
            parameters.retain(|it| class(it) != Some(Class::Status));
            for it in &mut parameters {
                it.is_async |= class(it) == Some(Class::Buffer) || !it.dimensions.is_empty();
            }
            Ok(parameters)
        }
        [direction, name, its_type, ref notes @ ..] => {
            Ok(vec![parameter(direction, name, its_type, notes)?])
        }
        _ => Err("a parameter is `DIRECTION NAME TYPE`".into()),
    }
}

fn parameter(direction: Text, name: Text, its_type: Text, notes: &[Text]) -> Result<Parameter> {
    let mut it = Parameter { name, fortran_name: Some(name), ..Parameter::default() };
    it.direction = match direction {
        "in" => Direction::In,
        "out" => Direction::Out,
        "inout" => Direction::InOut,
        _ => return Err(format!("`{direction}` is not `in`, `out` or `inout`")),
    };
    let mut pieces = its_type.split('[');
    it.type_name = pieces.next().unwrap_or_default();
    for piece in pieces {
        it.dimensions.push(length(piece.strip_suffix(']').ok_or("a `[` has no `]`")?));
    }
    for note in notes {
        match split_note(note) {
            ("count", Some(name)) => it.count = Some(name),
            ("type", Some(name)) => it.datatype = Some(name),
            ("or", Some(name)) => it.sentinels.push(name),
            ("room", Some(text)) => it.room = Some(length(text)),
            ("filled", Some(name)) => it.filled = Some(name),
            ("fortran", Some(name)) => it.fortran_name = Some(name),
            ("c-only", None) => it.fortran_name = None,
            ("async", None) => it.is_async = true,
            ("at-root", None) => it.is_root_only = true,
            ("unless-in-place", None) => it.is_ignored_in_place = true,
            ("by-address", None) => it.is_by_address = true,
            ("not-const", None) => it.is_not_const = true,
            ("large-only", None) => it.is_large_only = true,
            _ => return Err(format!("`{note}` is not a note on a parameter")),
        }
    }
    Ok(it)
}

fn length(text: Text) -> Length {
    let inside = |opening| text.strip_prefix(opening)?.strip_suffix(')');
    (text.parse().ok().map(Length::Fixed))
        .or(inside("sum(").map(Length::SumOf))
        .or(inside("last(").map(Length::LastOf))
        .or(text.strip_suffix("+1").map(Length::OneMoreThan))
        .unwrap_or(Length::Named(text))
}

fn split_note(note: Text) -> (Text, Option<Text>) {
    note.split_once('=').map_or((note, None), |(key, value)| (key, Some(value)))
}
