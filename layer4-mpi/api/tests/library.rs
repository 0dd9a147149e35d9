//! The library's hand-written entry points, callback types and constants agree with the description.
//!
//! Both sides are turned into C declarations, and compared by name.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use glass_api::{Api, Form, Languages, c};
use syn::{Expr, FnArg, GenericArgument, Item, Lit, Pat, PathArguments, ReturnType, Type};

type Declarations = BTreeMap<String, String>;

fn items_under(path: &Path) -> Vec<Item> {
    if path.is_dir() {
        let inside = fs::read_dir(path).unwrap();
        return inside.flat_map(|entry| items_under(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap_or_default();
    let is_rust = path.extension().is_some_and(|ending| ending == "rs");
    if is_rust && text.contains("MPI_") { syn::parse_file(&text).unwrap().items } else { vec![] }
}

fn items(folder: &str) -> Vec<Item> {
    items_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder))
}

/// For each alias such as `Count`: what `#[mpi_call]` takes it for in the two forms.
static ALIASES: LazyLock<BTreeMap<String, [String; 2]>> = LazyLock::new(|| {
    let table = items("macros/src").into_iter().find_map(|item| match item {
        Item::Const(item) if item.ident == "ALIASES" => Some(*item.expr),
        _ => None,
    });
    let Some(Expr::Array(table)) = table else { panic!("the macros have no table ALIASES") };
    let row = |row: Expr| {
        let Expr::Tuple(row) = row else { panic!("a row of ALIASES is a tuple") };
        let [alias, plain, large] = [0, 1, 2].map(|column| literal(&row.elems[column]));
        (alias, [plain, large])
    };
    table.elems.into_iter().map(row).collect()
});

/// The string or number in `"text"`, `-1` or `MPI_Comm(0x101)`.
fn literal(expression: &Expr) -> String {
    match expression {
        Expr::Lit(it) => match &it.lit {
            Lit::Str(text) => text.value(),
            Lit::Int(number) => number.base10_digits().into(),
            _ => panic!("a literal is a string or a whole number"),
        },
        Expr::Unary(it) if matches!(it.op, syn::UnOp::Neg(_)) => format!("-{}", literal(&it.expr)),
        Expr::Call(it) => literal(&it.args[0]),
        _ => panic!("a value is written as a literal"),
    }
}

/// C's way to declare `name` with a Rust type. `In<T>` is `const T *`, and `Out<T>` is `T *`.
fn declare(name: &str, rust: &Type, form: Form) -> String {
    let pointer_to = |target, is_const| {
        let constness = if is_const { "const " } else { "" };
        format!("{constness}{}", declare(&format!("*{name}"), target, form))
    };
    let last = match rust {
        Type::Ptr(it) => return pointer_to(&it.elem, it.const_token.is_some()),
        Type::Array(it) => {
            return declare(&format!("({name})[{}]", literal(&it.len)), &it.elem, form);
        }
        Type::Path(it) => it.path.segments.last().unwrap(),
        _ => panic!("C has no name for the type of `{name}`"),
    };
    let word = last.ident.to_string();
    if let ("In" | "Out" | "Callback", PathArguments::AngleBracketed(it)) =
        (&*word, &last.arguments)
        && let GenericArgument::Type(target) = &it.args[0]
    {
        return pointer_to(target, word == "In");
    }
    let word = ALIASES.get(&word).map_or(&*word, |forms| &forms[form as usize]);
    let c = if word == "Outcome" { "int" } else { word.trim_start_matches("c_") };
    format!("{c} {name}").trim_end().into()
}

fn prototype(name: &str, parameters: &[String], result: &ReturnType) -> String {
    let list = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
    match result {
        ReturnType::Type(_, result) => declare(&format!("{name}({list})"), result, Form::Plain),
        ReturnType::Default => format!("void {name}({list})"),
    }
}

fn assert_agree(described: &Declarations, written: &Declarations) {
    let mut differences = BTreeMap::new();
    for name in described.keys().chain(written.keys()) {
        let [there, here] = [described, written].map(|it| it.get(name).map_or("none", |it| it));
        if there != here {
            differences
                .insert(name, format!("\n{name}\n  described: {there}\n  written:   {here}"));
        }
    }
    assert!(differences.is_empty(), "{}", String::from_iter(differences.into_values()));
}

#[test]
fn entry_points() {
    let (api, mut described, mut written) = (Api::mpi(), BTreeMap::new(), BTreeMap::new());
    for function in api.functions.iter().filter(|it| it.languages != Languages::Fortran) {
        for &form in api.forms(function) {
            // Stable Rust cannot define a variadic function. MPI_Pcontrol ignores its arguments.
            let prototype = c::prototype(&api, function, form).replace(", ...", "");
            described.insert(format!("{}{}", function.name, form.suffix()), prototype);
        }
    }
    for item in items("src") {
        let Item::Fn(function) = item else { continue };
        if !function.attrs.iter().any(|attribute| attribute.path().is_ident("mpi_call")) {
            continue;
        }
        let parameters = |form| {
            Vec::from_iter(function.sig.inputs.iter().map(|input| {
                let FnArg::Typed(input) = input else { panic!("an entry point has no `self`") };
                let Pat::Ident(name) = &*input.pat else { panic!("a parameter has a name") };
                declare(name.ident.to_string().trim_matches('_'), &input.ty, form)
            }))
        };
        let has_twin = parameters(Form::Plain) != parameters(Form::Large);
        for form in [Form::Plain].into_iter().chain(has_twin.then_some(Form::Large)) {
            let name = format!("{}{}", function.sig.ident, form.suffix());
            written.insert(name.clone(), prototype(&name, &parameters(form), &function.sig.output));
        }
    }
    assert_agree(&described, &written);
}

#[test]
fn callbacks() {
    let (api, mut described, mut written) = (Api::mpi(), BTreeMap::new(), BTreeMap::new());
    for callback in &api.callbacks {
        for &form in api.forms(callback) {
            let name = format!("{}{}", callback.name, form.suffix());
            described.insert(name, c::prototype(&api, callback, form));
        }
    }
    for item in items("src") {
        let Item::Type(item) = item else { continue };
        let (Type::BareFn(function), name) = (&*item.ty, item.ident.to_string()) else { continue };
        if !name.starts_with("MPI_") {
            continue;
        }
        let parameters = function.inputs.iter().map(|input| {
            let name = input.name.as_ref().map(|(name, _)| name.to_string());
            declare(&name.unwrap_or_default(), &input.ty, Form::Plain)
        });
        let list = Vec::from_iter(parameters.chain(function.variadic.iter().map(|_| "...".into())));
        written.insert(name.clone(), prototype(&name, &list, &function.output));
    }
    assert_agree(&described, &written);
}

#[test]
fn constants() {
    let (api, mut written) = (Api::mpi(), BTreeMap::new());
    let described = (api.constants())
        .map(|it| (it.name.into(), format!("({}){}", c::constant_type(&api, it), it.value)));
    for item in items("src") {
        if let Item::Const(it) = item
            && it.ident.to_string().starts_with("MPI_")
        {
            let value = format!("({}){}", declare("", &it.ty, Form::Plain), literal(&it.expr));
            written.insert(it.ident.to_string(), value);
        }
    }
    assert_agree(&described.collect(), &written);
}
