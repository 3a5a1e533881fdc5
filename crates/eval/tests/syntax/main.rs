//! Parsing, from bytes to the syntax tree. The expected values are those of Terraform 1.15.

// Clippy takes only `#[test]` functions for tests, not their helpers.
#![allow(clippy::unwrap_used, clippy::panic)]

mod decoding;
mod errors;
mod expressions;
mod ignores;
mod json;
mod limits;
mod mutation;
mod show;
mod templates;

use std::sync::Arc;

use akslint_eval::syntax::{File, ParseError, parse_file};
use akslint_model::{FileKind, SourceFile};

fn source(text: &str) -> Arc<SourceFile> {
    SourceFile::new("main.tf", FileKind::Configuration, text)
}

fn file(text: &str) -> File {
    parse_file(source(text)).unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

fn error(text: &str) -> ParseError {
    parse_file(source(text)).map(drop).unwrap_err()
}

/// Checks that each expression, as an attribute's value, is shown as the text beside it.
#[track_caller]
fn check_values(cases: &[(&str, &str)]) {
    for (written, expected) in cases {
        let shown = show::body(&file(&format!("x = {written}\ny = 0\n")).body);
        assert_eq!(shown, format!("x = {expected}; y = 0"), "{written:?}");
    }
}

/// Runs `test` on a stack of the size that the parser's callers give it.
fn on_large_stack(test: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(64 << 20);
    thread.spawn(test).unwrap().join().unwrap();
}
