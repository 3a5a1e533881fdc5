//! A check of the sample under any `akslint.toml`.

#![no_main]

const ROOT: &[u8] = include_bytes!("../../fixtures/sample/main.tf");
const MODULE: &[u8] = include_bytes!("../../fixtures/sample/modules/aks/main.tf");
const VALUES: &[u8] = include_bytes!("../../fixtures/sample/env/prod.tfvars");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let checker = akslint::Checker::in_memory([
        ("akslint.toml", bytes),
        ("main.tf", ROOT),
        ("env/prod.tfvars", VALUES),
        ("modules/aks/main.tf", MODULE),
        // Uncalled, so that its subnet and node count are the config's to supply.
        ("alone/main.tf", MODULE),
    ]);
    akslint_fuzz::exercise(&checker, bytes);
});
