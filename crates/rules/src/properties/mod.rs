//! Seeded tests of what holds for every rule, on random inventories.

mod brute_force;
mod random;
mod remedies;
mod secrets;
mod slots;

use std::collections::BTreeSet;

use akslint_model::Severity;

use self::slots::slots;
use crate::testing::{Model, errors};

const SEEDS: std::ops::Range<u64> = 0..200;

/// One name for the three rules that report a full subnet. Which of them does depends on how much
/// is known of the subnet.
fn family(rule: &str) -> &str {
    match rule {
        "subnet-headroom" | "pod-subnet-capacity" => "subnet-capacity",
        other => other,
    }
}

#[test]
fn an_unknown_input_never_adds_an_error() {
    let families = |model: &Model| -> BTreeSet<String> {
        errors(&model.check())
            .into_iter()
            .map(|rule| family(rule).to_owned())
            .collect()
    };
    for seed in SEEDS {
        let model = random::model(seed);
        let before = families(&model);
        // An unknown `max_count` is taken to be at least `min_count`, which a faulty one is not.
        if before.contains("autoscaler-bounds") {
            continue;
        }
        let mut rng = fastrand::Rng::with_seed(seed);
        for _ in 0..6 {
            let mut with_unknowns = model.clone();
            let mut slots = slots(&mut with_unknowns.inventory);
            rng.shuffle(&mut slots);
            slots
                .into_iter()
                .take(rng.usize(1..20))
                .for_each(slots::Slot::make_unknown);
            let after = families(&with_unknowns);
            assert!(
                after.is_subset(&before),
                "seed {seed}: {:?}",
                after.difference(&before)
            );
        }
    }
}

#[test]
fn the_random_models_reach_the_rules() {
    let reports = SEEDS.map(|seed| random::model(seed).check());
    let findings: Vec<_> = reports.flat_map(|report| report.findings).collect();
    let reached: BTreeSet<_> = findings.iter().map(|finding| &finding.rule).collect();
    assert!(reached.len() >= 33, "{reached:?}");

    for finding in findings {
        let rule = crate::rules::rules()
            .find(|rule| rule.name == finding.rule)
            .unwrap();
        assert!(finding.severity <= rule.severity, "{}", finding.message);
        assert!(
            finding.severity == Severity::Note || finding.remedies.len() + finding.notes.len() > 0,
            "{}",
            finding.message
        );
    }
}
