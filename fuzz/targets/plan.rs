//! A check of a plan alone.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let checker = akslint::Checker::in_memory([("plan.json", bytes)]);
    akslint_fuzz::exercise(&checker.plan("plan.json"), bytes);
});
