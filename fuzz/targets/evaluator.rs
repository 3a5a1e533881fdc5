//! A whole check of one Terraform file.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    akslint_fuzz::exercise(&akslint::Checker::in_memory([("main.tf", bytes)]));
});
