//! A check of a plan alone.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    akslint_fuzz::exercise(&akslint::Checker::in_memory([("plan.json", bytes)]).plan("plan.json"));
});
