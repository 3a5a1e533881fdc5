//! Applies every proven remedy to the model, and checks it again.

use std::collections::BTreeSet;

use akslint_model::{Finding, Report, Severity};

use super::{family, random};

/// A proof takes many checks, so there are fewer seeds than for the other properties.
const SEEDS: std::ops::Range<u64> = 0..120;

#[test]
fn a_remedy_makes_its_finding_go_and_no_error_come() {
    let mut tried = BTreeSet::new();
    for seed in SEEDS {
        let model = random::model(seed);
        let before = model.proven();
        for finding in &before.findings {
            for remedy in finding
                .remedies
                .iter()
                .filter(|remedy| remedy.effect.is_some())
            {
                let mut amended = model.clone();
                for amendment in &remedy.amendments {
                    assert!(amended.inventory.apply(amendment));
                }
                let (after, context) =
                    (amended.check(), format!("seed {seed}: {}", remedy.message));
                assert!(
                    alike(&after, finding) < alike(&before, finding),
                    "{context}"
                );
                assert!(errors(&after).is_subset(&errors(&before)), "{context}");
                tried.insert(finding.rule.clone());
            }
        }
    }
    assert!(tried.len() >= 24, "{tried:?}");
}

/// How many findings `report` has for the rule and resource of `finding`, at its severity or above.
fn alike(report: &Report, finding: &Finding) -> usize {
    let alike = report.findings.iter().filter(|other| {
        (family(&other.rule), &other.resource) == (family(&finding.rule), &finding.resource)
            && other.severity >= finding.severity
    });
    alike.count()
}

fn errors(report: &Report) -> BTreeSet<(&str, &str)> {
    let errors = report
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error);
    errors
        .map(|error| (&*error.rule, &*error.resource))
        .collect()
}
