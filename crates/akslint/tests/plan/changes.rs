//! Plans against a state, and the state itself.

use serde_json::{Value, json};

use super::{change_of, check, column, each, findings, plan_only, recorded, with_configuration};

const CLUSTER: &str = "azurerm_kubernetes_cluster.main";

fn messages(report: &Value) -> Vec<&str> {
    let messages = each(report, "findings").map(|it| it["message"].as_str().unwrap());
    messages.collect()
}

#[test]
fn a_replacement_names_its_attribute_across_a_move() {
    let report = check(&with_configuration("change"), "replace.json");
    assert_eq!(findings(&report), ["network-change after/replace.tfvars:1"]);
    assert!(messages(&report)[0].contains("`service_cidr` from 10.1.0.0/16 to 10.2.0.0/16"));
    assert_eq!(
        messages(&plan_only(&recorded("change/replace.json"))),
        messages(&report)
    );
}

#[test]
fn a_rotation_needs_a_name_and_room() {
    let report = check(&with_configuration("change"), "rotate.json");
    let locations = [
        "pool-rotation after/rotate.tfvars:1",
        "pool-rotation after/rotate.tfvars:2",
    ];
    assert_eq!(findings(&report), locations);
    assert!(messages(&report)[0].ends_with("no `temporary_name_for_rotation`"));
    assert!(messages(&report)[1].contains("155 (temporary) + 155 (old) + 248 (the rest) = 558"));
    assert_eq!(
        messages(&plan_only(&recorded("change/rotate.json"))),
        messages(&report)
    );
}

#[test]
fn a_cluster_that_exists_gets_no_remedy_that_would_replace_it() {
    let project = with_configuration("change");
    project.write("akslint.toml", "keep-free-percent = 90");
    let report = check(&project, "shrink.json");
    let mut findings = each(&report, "findings");
    let effects = column(
        findings.find(|it| it["rule"] == "subnet-headroom").unwrap(),
        "remedies",
        "effect",
    );
    let effects = effects.as_array().unwrap();
    assert!(
        effects.contains(&json!("rebuild")) && !effects.contains(&json!("recreate")),
        "{effects:?}"
    );
}

#[test]
fn a_deleted_pool_is_gone_and_the_rest_is_unchanged() {
    for report in [
        check(&with_configuration("change"), "shrink.json"),
        plan_only(&recorded("change/shrink.json")),
    ] {
        assert_eq!(
            (&report["findings"], &report["undecided"]),
            (&json!([]), &json!([]))
        );
        // The configuration says 2 for the first, and ignores changes to that.
        assert_eq!(column(&report, "pools", "max_nodes"), json!([3, 5]));
    }
}

#[test]
fn what_azure_chose_replaces_the_default() {
    let (project, mut plan) = (with_configuration("change"), recorded("change/shrink.json"));
    for side in ["before", "after"] {
        change_of(&mut plan, CLUSTER)[side]["default_node_pool"][0]["max_pods"] = 110.into();
    }
    project.write("plan.json", plan.to_string());
    let report = check(&project, "plan.json");
    assert_eq!(column(&report, "pools", "max_pods"), json!([110, 30]));
    assert_eq!(findings(&report), ["subnet-headroom after/main.tf:24"]);
}

#[test]
fn the_autoscalers_last_count_need_not_suit_new_bounds() {
    let mut plan = recorded("change/shrink.json");
    let pool = &mut change_of(&mut plan, CLUSTER)["after"]["default_node_pool"][0];
    pool["auto_scaling_enabled"] = true.into();
    (pool["min_count"], pool["max_count"]) = (4.into(), 5.into());
    assert_eq!(findings(&plan_only(&plan)), [""; 0]);
}

#[test]
fn a_plan_that_destroys_everything_has_nothing_to_check() {
    let (project, mut plan) = (with_configuration("change"), recorded("change/shrink.json"));
    for resource in plan["resource_changes"].as_array_mut().unwrap() {
        resource["change"]["actions"] = json!(["delete"]);
        resource["change"]["after"] = Value::Null;
    }
    project.write("plan.json", plan.to_string());
    let report = check(&project, "plan.json");
    assert_eq!(
        (&report["findings"], &report["pools"]),
        (&json!([]), &json!([]))
    );
}

#[test]
fn a_deposed_object_is_not_its_resource() {
    let mut plan = recorded("change/shrink.json");
    let deposed = json!({
        "address": CLUSTER, "mode": "managed", "type": "azurerm_kubernetes_cluster",
        "deposed": "00000001", "change": {"actions": ["delete"], "before": {}, "after": null},
    });
    plan["resource_changes"]
        .as_array_mut()
        .unwrap()
        .push(deposed);
    assert_eq!(
        column(&plan_only(&plan), "pools", "name"),
        json!(["system", "web"])
    );
}

#[test]
fn a_state_is_checked_as_it_stands() {
    let joined = check(&with_configuration("change"), "state.json");
    assert_eq!(column(&joined, "runs", "root"), json!(["before"]));
    for report in [joined, plan_only(&recorded("change/state.json"))] {
        // The state lists the subnet inside its network too, and it must be counted once.
        assert_eq!(
            (&report["findings"], &report["undecided"]),
            (&json!([]), &json!([]))
        );
        assert_eq!(column(&report, "subnets", "required"), json!([434]));
    }
}

#[test]
fn a_partial_plan_is_no_pass() {
    let mut errored = recorded("change/shrink.json");
    errored["errored"] = true.into();
    for plan in [recorded("change/target.json"), errored] {
        assert_eq!(
            column(&plan_only(&plan), "undecided", "rule"),
            json!(["cluster-not-checked"])
        );
    }
}

#[test]
fn the_old_value_of_what_has_become_sensitive_is_withheld() {
    let mut plan = recorded("change/replace.json");
    let flags = json!([{ "service_cidr": true }]);
    let change = change_of(&mut plan, CLUSTER);
    change["after_sensitive"]["network_profile"] = flags;
    let report = plan_only(&plan);
    assert_eq!(findings(&report), ["network-change plan.json:1"]);
    assert!(!report.to_string().contains("10.1.0.0/16"), "{report}");
}
