//! What happens when there are more remedies than a check has the time to try.

use akslint::model::Remedy;

use super::root_of;
use crate::linked::Files;

#[test]
fn past_the_budget_a_finding_says_how_to_get_its_remedies() {
    let files = (10..60).fold(Files::default(), |files, number| {
        let main = root_of("12").replace(r#""rg""#, &format!(r#""rg{number}""#));
        files.with(&format!("root{number}/main.tf"), &main)
    });
    let report = files.checker().check().unwrap();
    let [first, .., last] = &report.findings[..] else {
        panic!("{:#?}", report.findings)
    };
    assert!(first.remedies.iter().any(|it| !it.edits.is_empty()));
    assert!(last.remedies.iter().all(|it| it.effect.is_none()));
    assert!(last.help.contains("check its root alone"), "{}", last.help);

    let alone = files.checker().path(&last.root).check().unwrap();
    let remedies = &alone.findings[0].remedies;
    assert!(remedies.iter().any(|it| !it.edits.is_empty()));
}

/// A root whose subnet is too small for the default of `nodes`, which another environment uses
/// too. Only a trial on the text can show that the var file overrides it.
fn root_with_default(number: usize) -> [(String, String); 3] {
    let main = root_of("var.nodes")
        .replace(r#""rg""#, &format!(r#""rg{number}""#))
        .replace("\"10.20.0.0/23\"", "var.range");
    let variables = "variable \"nodes\" { default = 12 }\nvariable \"range\" {}";
    [
        ("main.tf", main + variables),
        ("dev.tfvars", "range = \"10.20.0.0/23\"".to_owned()),
        ("prod.tfvars", "range = \"10.20.0.0/20\"".to_owned()),
    ]
    .map(|(name, text)| (format!("root{number}/{name}"), text))
}

#[test]
fn each_error_gets_edits_for_its_first_remedy_before_any_for_its_second() {
    let files = (0..5).flat_map(root_with_default);
    let report = akslint::check_files(files).unwrap();
    assert_eq!(report.findings.len(), 5);
    for finding in &report.findings {
        let edits = &finding.remedies[0].edits;
        let paths: Vec<_> = edits.iter().map(|edit| edit.location.path()).collect();
        assert_eq!(paths, [format!("{}/dev.tfvars", finding.root)]);
    }
    let mut remedies = report.findings.iter().flat_map(|it| &it.remedies);
    let is_unplaced = |it: &Remedy| it.message.contains("overlay") && it.edits.is_empty();
    assert!(remedies.any(is_unplaced), "the budget paid for all");
}
