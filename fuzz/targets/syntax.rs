//! Decoding, the repair pass and the parsers.

#![no_main]

use akslint_eval::syntax;
use akslint_model::{FileKind, SourceFile};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(text) = syntax::decode(bytes.to_vec()) {
        let file = SourceFile::new("main.tf", FileKind::Configuration, text);
        syntax::parse_expression(&file).ok();
        syntax::parse_template(&file).ok();
        syntax::parse_json_configuration(file.clone()).ok();
        syntax::parse_file(file).ok();
    }
});
