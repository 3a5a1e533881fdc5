//! A finding points at a line that the change touched.

use super::*;

/// The text of the line that the only new finding points at.
fn annotated_line(project: &Project) -> String {
    let report = compare(project, &[]).json();
    let [finding] = &**report["findings"].as_array().unwrap() else {
        panic!("{report:#}")
    };
    let place = &finding["location"];
    let text = fs::read_to_string(project.path().join(place["file"].as_str().unwrap())).unwrap();
    let index = usize::try_from(place["line"].as_u64().unwrap()).unwrap() - 1;
    text.lines().nth(index).unwrap().trim().to_owned()
}

#[test]
fn an_overflow_points_at_what_grew() {
    for grown in [
        ("node_count = 5", "node_count = 9"),
        ("#pool", "upgrade_settings { max_surge = \"5\" }"),
    ] {
        let project = change(&[("node_count     = 3", "node_count = 5")], &[grown]);
        assert_eq!(annotated_line(&project), grown.1);
    }
    let project = change(
        &[],
        &[EXTRA_POOL, ("node_count            = 1", "node_count = 9")],
    );
    assert_eq!(annotated_line(&project), "node_count = 9");
}

#[test]
fn the_prefix_stays_among_the_related_places() {
    let project = change(&[], &[("node_count     = 3", "node_count = 9")]);
    let before = project.check("").json()["findings"][0]["location"].clone();
    assert_eq!(
        compare(&project, &[]).json()["findings"][0]["related"][0]["location"],
        before
    );
}

#[test]
fn a_value_is_followed_to_the_line_that_changed() {
    let main = config(&[
        ("node_count     = 3", "node_count = var.nodes"),
        ("#end", "variable \"nodes\" {}"),
    ]);
    let project = repository(&[("main.tf", &main), ("terraform.tfvars", "nodes = 3")]);
    project.write("terraform.tfvars", "nodes = 9");
    assert_eq!(annotated_line(&project), "nodes = 9");
}

#[test]
fn a_line_that_is_only_realigned_is_not_touched() {
    let edits = [
        ("address_prefixes     =", "address_prefixes ="),
        ("node_count     = 3", "node_count = 9"),
    ];
    assert_eq!(annotated_line(&change(&[], &edits)), "node_count = 9");
}
