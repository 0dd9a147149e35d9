//! The description reads as it should, and `mpi.h` is what it generates.

use std::process::Command;
use std::{env, fs};

use glass_api::{Api, Direction, Form, Length, c};
use pretty_assertions::assert_eq;

#[test]
fn the_header_is_fresh_and_clean_c99() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../include/mpi.h");
    let header = c::header(&Api::mpi());
    if env::var_os("REFRESH").is_some() {
        fs::write(path, &header).unwrap();
    }
    let advice = "mpi.h is stale: run `REFRESH=1 cargo test -p glass-api`";
    assert!(fs::read_to_string(path).unwrap() == header, "{advice}");

    let strict = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only", "-xc"];
    assert!(Command::new("cc").args(strict).arg(path).status().unwrap().success());
}

#[test]
fn a_nonblocking_form_keeps_its_buffers_and_arrays() {
    let api = Api::mpi();
    let gather = api.function("MPI_Igatherv").unwrap();
    let kept = Vec::from_iter(gather.parameters.iter().filter(|it| it.is_async).map(|it| it.name));
    assert_eq!(kept, ["sendbuf", "recvbuf", "recvcounts", "displs"]);
    assert_eq!(api.forms(gather), [Form::Plain, Form::Large]);
    assert_eq!(gather.parameters[0].sentinels, ["MPI_IN_PLACE"]);
    assert_eq!(gather.parameters[4].dimensions, [Length::Named("peers")]);
}

/// C's types cannot show this, and a Fortran compiler would free a temporary copy too soon.
#[test]
fn every_buffer_of_a_call_that_gives_a_request_is_asynchronous() {
    for function in Api::mpi().functions {
        let mut outputs = function.parameters.iter().filter(|it| it.direction == Direction::Out);
        if outputs.any(|it| it.type_name == "MPI_Request") {
            for buffer in function.parameters.iter().filter(|it| it.type_name == "buffer") {
                assert!(buffer.is_async && buffer.datatype.is_some(), "{}", function.name);
            }
        }
    }
}

#[test]
fn a_mistake_is_named() {
    let types = ("types", "integer int \"\"\nstring string c=char \"\"");
    for (text, complaint) in [
        ("function f", "test:1: an item ends with a sentence in quotes"),
        ("funtion f \"\"", "test:1: `funtion` is not a keyword"),
        ("function f \"\"\n  up n int", "test:2: `up` is not `in`, `out` or `inout`"),
        ("function f \"\"\n  in n int asinc", "test:2: `asinc` is not a note on a parameter"),
        ("function f \"\"\n  same-as g", "test:2: there is no function `g` above"),
        ("constants \"\"\n  A int one", "test:2: `one` is not a number"),
        ("function f \"\"\nfunction f \"\"", "f is declared twice"),
        ("function f \"\"\n  in n long", "f, parameter n: there is no type `long`"),
        ("function f \"\"\n  in a int[n]", "nothing gives the length Named(\"n\")"),
        ("function f \"\"\n  out s string", "a string that goes out needs `room=`"),
        ("function f \"\"\n  in a int filled=n", "there is no parameter `n`"),
        ("function f \"\"\n  in a int or=NONE", "`NONE` is not a constant of its type"),
    ] {
        let mistake = Api::parse(&[types, ("test", text)]).unwrap_err();
        assert!(mistake.ends_with(complaint), "{mistake}");
    }
}
