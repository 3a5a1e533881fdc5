//! A whole check of one Terraform file.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let checker = akslint::Checker::in_memory([("main.tf", bytes)]);
    akslint_fuzz::exercise(&checker, bytes);
});
