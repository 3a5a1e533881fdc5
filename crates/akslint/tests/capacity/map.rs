//! The address maps.

use serde_json::json;

use super::{cluster, data, items, network, on_subnet, project, report, subnet};
use crate::cases::cases;
use crate::support::Project;

#[test]
fn the_free_blocks_are_what_no_subnet_takes() {
    let free = |other| {
        let project = project(&[
            "variable \"prefix\" {}",
            &network("\"10.1.0.0/21\"", "\"10.1.1.0/24\""),
            &subnet("other", other),
            &cluster("main", "\"main\"", &on_subnet("3")),
        ]);
        data(&project)["networks"][0]["free"].take()
    };
    let blocks = json!(["10.1.0.0/24", "10.1.2.0/23", "10.1.6.0/23"]);
    assert_eq!(free("\"10.1.4.0/23\""), blocks);
    assert_eq!(free("var.prefix"), json!(null));
}

#[test]
fn collisions_name_both_ranges() {
    let project = project(&[
        &network("\"172.20.0.0/16\"", "\"172.20.0.0/22\""),
        &subnet("inner", "\"172.20.1.0/24\""),
        &subnet("stray", "\"10.9.0.0/24\""),
        &cluster("main", "\"aks\"", &on_subnet("3")),
    ]);
    let map = &data(&project)["networks"][0];
    let name = |at: &serde_json::Value| {
        at.as_u64()
            .map(|at| &map["ranges"][usize::try_from(at).unwrap()]["name"])
    };
    let pairs: Vec<_> = items(&map["collisions"])
        .map(|it| [name(&it["range"]), name(&it["with"])])
        .collect();
    let expected = json!([["stray", null], ["inner", "nodes"], ["aks", "nodes"]]);
    assert_eq!(json!(pairs), expected);
}

#[test]
fn a_map_shows_a_collision_where_the_rules_find_one() {
    let certain = ["subnet-overlap", "subnet-outside-vnet", "peering-overlap"];
    let possible = ["service-cidr", "pod-cidr-overlap"];
    for case in cases("") {
        let arguments = case.arguments(&["capacity", "--format=json"]);
        let data = Project::copy_of(&case.folder).run(&arguments).json();
        let found = |rules: &[&str]| {
            items(&data["findings"]).any(|it| rules.iter().any(|&rule| it["rule"] == rule))
        };
        let is_drawn = items(&data["networks"]).any(|it| items(&it["collisions"]).count() > 0);
        assert!(
            is_drawn == found(&certain) || is_drawn && found(&possible),
            "{}",
            case.name()
        );
    }
}

#[test]
fn a_small_subnet_is_not_lost_among_hundreds_in_a_wide_network() {
    let many = subnet("many", "cidrsubnet(\"10.16.0.0/12\", 12, count.index)");
    let project = project(&[
        &network("\"10.0.0.0/8\"", "\"10.200.3.16/28\""),
        &many
            .replacen('{', "{\ncount = 300", 1)
            .replace("= \"many\"", "= \"team-${count.index}\""),
        &cluster("main", "\"main\"", &on_subnet("1")),
    ]);
    let page = report(&project, "html");
    let (open, folded) = page.split_once("<details class=\"folded\">").unwrap();
    assert!(open.contains("<code>10.200.3.16/28</code>") && !open.contains("<b>team-"));
    assert_eq!(folded.matches("<b>team-").count(), 300);
    // An SVG rectangle of width 0 is not drawn at all.
    assert!(open.contains(r#"<rect class="block" x="78.129%" width="0.001%""#));
}
