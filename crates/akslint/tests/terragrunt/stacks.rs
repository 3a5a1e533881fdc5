//! Stacks. [`super::language`] has the values that they give to their units.

use akslint::{Checker, Report};

use crate::linked::{Files, NETWORK, cluster, findings, nodes, roots, subnets};
use crate::support::rows;

const STACK: &str = "live/terragrunt.stack.hcl";
const AKS: &str = "live/.terragrunt-stack/aks";
const REMOTE: &str = "git::https://example.com/acme/catalog.git";

const AKS_UNIT: &str = r#"terraform { source = "${get_repo_root()}/modules/aks" }
inputs = { nodes = try(values.nodes, 4) }"#;

fn block(kind: &str, name: &str, source: &str, rest: &str) -> String {
    format!("{kind} \"{name}\" {{\nsource = \"{source}\"\npath = \"{name}\"\n{rest}\n}}\n")
}

/// A unit from the catalog. `rest` starts on the block's fourth line.
fn unit(name: &str, source: &str, rest: &str) -> String {
    block(
        "unit",
        name,
        &format!("${{get_repo_root()}}/units/{source}"),
        rest,
    )
}

fn aks(nodes: u32) -> String {
    unit("aks", "aks", &format!("values = {{ nodes = {nodes} }}"))
}

fn with_stack(text: impl Into<String>) -> Files {
    Files::default()
        .with("modules/aks/main.tf", cluster("var.subnet_id"))
        .with("units/aks/terragrunt.hcl", AKS_UNIT)
        .with("units/network/terragrunt.hcl", "")
        .with("units/network/main.tf", NETWORK)
        .with(STACK, unit("network", "network", "") + &text.into())
}

/// The line of [`STACK`] on which the text given to [`with_stack`] starts.
const FIRST_LINE: usize = 6;

fn on_network(name: &str, nodes: u32, path: &str, output: &str) -> String {
    let autoinclude = format!(
        "autoinclude {{\ndependency \"net\" {{ config_path = {path} }}\n\
         inputs = {{ nodes = {nodes}, subnet_id = dependency.net.outputs.{output} }}\n}}"
    );
    unit(name, "aks", &autoinclude)
}

fn not_checked(report: &Report) -> Vec<&str> {
    let gaps = report
        .undecided
        .iter()
        .filter(|it| it.rule == "cluster-not-checked");
    gaps.map(|it| &*it.reason).collect()
}

#[test]
fn a_finding_points_at_the_stack_and_the_catalog_is_no_root() {
    let report = with_stack(aks(1200)).check();
    assert_eq!(roots(&report), [AKS, "live/.terragrunt-stack/network"]);
    assert_eq!(
        findings(&report),
        [format!("pool-node-limit {STACK}:{}", FIRST_LINE + 3)]
    );
    assert_eq!(
        nodes(&with_stack(unit("aks", "aks", "")).check()),
        [Some(4)]
    );
}

#[test]
fn an_ignore_comment_above_a_block_covers_all_that_it_generates() {
    let files = with_stack(format!(
        "# akslint-ignore: pool-node-limit\n{}",
        unit("aks", "aks", "")
    ));
    let files = files.with("units/aks/terragrunt.hcl", AKS_UNIT.replace('4', "1200"));
    assert_eq!(findings(&files.check()), [""; 0]);
}

#[test]
fn units_that_share_a_subnet_are_added_up() {
    let files = with_stack(
        on_network("a", 2, "unit.network.path", "subnet_id")
            + &on_network("b", 3, r#""../network/terragrunt.hcl""#, "subnet_id"),
    );
    let expected = ["live/.terragrunt-stack/network 10.1.0.0/24 186"];
    assert_eq!(subnets(&files.check()), expected);
    assert_eq!(subnets(&files.check_path("units/network")), expected);
    assert_eq!(files.checker().capacity().unwrap().clusters.len(), 2);
}

#[test]
fn a_dependency_on_a_stack_has_the_outputs_of_its_units() {
    let files = with_stack(
        block("stack", "hub", "../stacks/hub", "")
            + &on_network("aks", 2, "stack.hub.path", "vnet.subnet_id"),
    );
    let files = files.with(
        "stacks/hub/terragrunt.stack.hcl",
        unit("vnet", "network", ""),
    );
    assert_eq!(
        subnets(&files.check()),
        ["live/.terragrunt-stack/hub/.terragrunt-stack/vnet 10.1.0.0/24 93"]
    );
}

#[test]
fn a_nested_stack_is_checked_once_for_each_use() {
    // One catalog is found before the stack that uses it, and the other after.
    for catalog in ["catalog", "stacks"] {
        let nested = |name, nodes| {
            block(
                "stack",
                name,
                &format!("../{catalog}"),
                &format!("values = {{ size = {nodes} }}"),
            )
        };
        let inner = unit("aks", "aks", "values = { nodes = values.size }");
        let files = with_stack(nested("dev", 2) + &nested("prod", 1200));
        let report = files
            .with(&format!("{catalog}/terragrunt.stack.hcl"), inner)
            .check();
        assert_eq!(nodes(&report), [Some(2), Some(1200)]);
        assert_eq!(
            findings(&report),
            [format!("pool-node-limit {STACK}:{}", FIRST_LINE + 8)]
        );
    }
}

#[test]
fn what_was_generated_before_is_not_counted() {
    let hoisted = unit(
        "aks",
        "aks",
        "values = { nodes = 5 }\nno_dot_terragrunt_stack = true",
    );
    for (stack, folder) in [(aks(5), AKS), (hoisted, "live/aks")] {
        let files = with_stack(stack)
            .with("units/aks/child/main.tf", "")
            .with(
                &format!("{folder}/terragrunt.hcl"),
                AKS_UNIT.replace("nodes, 4", "old, 1200"),
            )
            .with(&format!("{folder}/terragrunt.values.hcl"), "nodes = 1200")
            .with(&format!("{folder}/child/main.tf"), cluster("null"))
            .with("live/.terragrunt-stack/removed/terragrunt.hcl", AKS_UNIT);
        for path in [".", "live/.terragrunt-stack", folder] {
            let report = files.checker().path("live").path(path).check().unwrap();
            assert_eq!(nodes(&report), [Some(5)], "{folder} {path}");
        }
        assert_eq!(nodes(&files.check_path(folder)), [Some(5)]);
    }
}

#[test]
fn a_copy_has_the_files_of_its_source() {
    let files = with_stack(aks(5))
        .with("units/aks/terragrunt.hcl", "")
        .with("units/aks/main.tf", "variable \"n\" {}\nmodule \"a\" {\nsource = \"./a\"\nnodes = var.n + file(\"more\")\n}")
        .with("units/aks/a/main.tf", cluster("null"))
        .with("modules/aks/main.tf", "")
        .with("units/aks/more", "1")
        .with("units/aks/terraform.tfvars", "n = 6")
        .with("units/aks/large.tfvars", "n = 8");
    let report = files.check();
    assert_eq!(nodes(&report), [Some(7), Some(9)]);
    assert!(report.unclaimed_var_files.is_empty());
    for file in [
        "main.tf",
        "a/main.tf",
        "more",
        "terraform.tfvars",
        "large.tfvars",
    ] {
        let report = files.check_path(&format!("units/aks/{file}"));
        assert_eq!(roots(&report), [AKS, AKS], "{file}");
    }
}

#[test]
fn a_catalog_unit_that_another_depends_on_is_a_root_too() {
    let path = r#""${get_repo_root()}/units/network""#;
    let report = with_stack(on_network("aks", 2, path, "subnet_id")).check();
    assert_eq!(subnets(&report), ["units/network 10.1.0.0/24 93"]);
}

#[test]
fn a_changed_file_selects_the_units_that_it_decides() {
    let locals = "locals { env = read_terragrunt_config(\"../env.hcl\").locals }\n";
    let files = with_stack(unit("aks", "aks", "values = local.env") + locals)
        .with("env.hcl", "locals { nodes = 3 }")
        .with("other/terragrunt.stack.hcl", unit("network", "network", ""));
    let selected = |file: &str| roots(&files.checker().changes([file]).check().unwrap()).join(" ");
    let whole = format!("{AKS} live/.terragrunt-stack/network");
    assert_eq!(selected(STACK), whole);
    assert_eq!(selected("env.hcl"), whole);
    for file in [
        "units/aks/terragrunt.hcl",
        "units/aks/deleted.tf",
        "modules/aks/main.tf",
    ] {
        assert_eq!(selected(file), AKS, "{file}");
    }
}

#[test]
fn a_base_has_the_units_of_its_own_stack_file() {
    let project = with_stack(aks(1200)).on_disk();
    for command in ["init -q", "add .", "commit -qm base"] {
        project.git(command);
    }
    let added = unit("added", "aks", "values = { nodes = 1200 }");
    project.write(STACK, unit("network", "network", "") + &aks(1200) + &added);
    project.write("live/.terragrunt-stack/added/terragrunt.hcl", AKS_UNIT);
    project.write(
        "live/.terragrunt-stack/added/terragrunt.values.hcl",
        "nodes = 1200",
    );
    for path in [
        "",
        STACK,
        "units/aks/terragrunt.hcl",
        "modules",
        "live/.terragrunt-stack",
    ] {
        let report = project.check(&format!("--base HEAD {path}")).json();
        assert_eq!(
            rows(&report, "findings", "root"),
            ["live/.terragrunt-stack/added"],
            "{path}"
        );
    }
}

#[test]
fn a_remote_source_is_mentioned_only_if_it_may_hold_aks() {
    let reasons = |kind, name: &str, rest, root: &str| {
        let stack = block(kind, name, &format!("{REMOTE}//{name}?ref=v1.0"), rest);
        let files = Files::default().with(STACK, stack).with("root.hcl", root);
        not_checked(&files.check()).len()
    };
    let azure = "remote_state { backend = \"azurerm\" }";
    assert_eq!(reasons("unit", "aks", "", ""), 1);
    assert_eq!(
        reasons("unit", "compute", "values = { node_pools = {} }", ""),
        1
    );
    assert_eq!(reasons("unit", "database", "", azure), 0);
    assert_eq!(reasons("stack", "environment", "", azure), 1);
    assert_eq!(reasons("stack", "dns", "", azure), 0);
    assert_eq!(
        reasons(
            "stack",
            "environment",
            "",
            "remote_state { backend = \"s3\" }"
        ),
        0
    );
}

#[test]
fn a_remote_unit_that_may_share_a_subnet_leaves_its_total_open() {
    let beside_cluster = |name: &str, rest: &str| {
        let remote = block("unit", name, &format!("{REMOTE}//{name}"), rest);
        let stack = on_network("local", 2, "unit.network.path", "subnet_id") + &remote;
        subnets(&with_stack(stack).check()).len()
    };
    let by_value = r#"values = { network_path = "../network" }"#;
    let by_input = "autoinclude {\ndependency \"a\" { config_path = unit.network.path }\n\
                    inputs = { subnet = dependency.a.outputs.subnet_id }\n}";
    assert_eq!(beside_cluster("aks", by_value), 0);
    assert_eq!(beside_cluster("workers", by_input), 0);
    assert_eq!(beside_cluster("aks", ""), 1);
    assert_eq!(beside_cluster("dns", by_value), 1);
}

#[test]
fn a_remote_source_is_read_from_a_checkout_or_from_what_was_generated() {
    let stack = block(
        "unit",
        "aks",
        &format!("{REMOTE}//aks?ref=v1.0"),
        "values = { nodes = 7 }",
    );
    let remote = Files::default()
        .with("modules/aks/main.tf", cluster("null"))
        .with(STACK, stack);
    let generated = (remote.clone())
        .with(&format!("{AKS}/terragrunt.hcl"), AKS_UNIT)
        .with(&format!("{AKS}/terragrunt.values.hcl"), "nodes = 1");
    let checked_out = remote
        .with(".checkouts/catalog/aks/terragrunt.hcl", AKS_UNIT)
        .with(
            "akslint.toml",
            "[modules]\n\"example.com/acme/catalog\" = \".checkouts/catalog\"",
        );
    for files in [generated, checked_out] {
        let report = files.check();
        assert_eq!(
            (nodes(&report), not_checked(&report)),
            (vec![Some(7)], vec![])
        );
    }
}

#[test]
fn a_source_in_this_repository_is_read_from_the_work_tree() {
    for (revision, gaps) in [("main", 0), ("v1.0", 1)] {
        let source = format!("{REMOTE}//units/aks?ref={revision}");
        let project = with_stack(block("unit", "aks", &source, "")).on_disk();
        project.write(
            ".git/config",
            "[remote \"origin\"]\nurl = git@example.com:acme/catalog.git",
        );
        let report = Checker::in_directory(project.path()).check().unwrap();
        assert_eq!(
            (nodes(&report), not_checked(&report).len()),
            (vec![Some(4)], gaps)
        );
    }
}

#[test]
fn a_source_may_be_relative_to_the_catalog() {
    let cas = "update_source_with_cas = true";
    let files = with_stack(block("stack", "dev", "..//stacks/env", ""))
        .with(
            "stacks/env/terragrunt.stack.hcl",
            block("unit", "aks", "../..//units/aks", cas),
        )
        .with(
            "units/aks/terragrunt.hcl",
            format!("terraform {{\nsource = \"../..//modules/aks\"\n{cas}\n}}"),
        );
    assert_eq!(nodes(&files.check()), [Some(2)]);
}

#[test]
fn blocks_may_be_repeated_or_disabled() {
    let repeated = |expansion: &str, key: &str, rest: &str| {
        let rest = format!("expansion {{ {expansion} }}\nvalues = {{ nodes = {key} }}\n{rest}");
        let text = unit("aks", "aks", &rest)
            .replace("path = \"aks\"", &format!("path = \"aks${{{key}}}\""));
        nodes(&with_stack(text).check_path("live"))
    };
    assert_eq!(
        repeated("count = 2", "count.index + 1", ""),
        [Some(1), Some(2)]
    );
    assert_eq!(
        repeated(
            "for_each = { a = 3, b = 4 }",
            "each.value",
            "enabled = each.key == \"b\""
        ),
        [Some(4)]
    );
    assert_eq!(repeated("for_each = {}", "each.value", ""), []);
    assert_eq!(
        repeated("for_each = run_cmd(\"list\")", "each.value", ""),
        [None]
    );
}

#[test]
fn a_stack_that_cannot_be_read_is_reported() {
    let broken = Files::default().with(STACK, "unit \"a\" {").check();
    assert_eq!(findings(&broken), [format!("syntax {STACK}:1")]);
    assert_eq!(not_checked(&broken).len(), 1);

    let lost = with_stack("include \"more\" { path = \"more.hcl\" }").check();
    assert_eq!(not_checked(&lost), ["more.hcl does not exist"]);

    let itself = |name| block("stack", name, "${get_repo_root()}/live", "");
    let endless = with_stack(itself("a") + &itself("b")).check();
    assert!(not_checked(&endless)[0].contains("without end"));
}

#[test]
fn a_template_for_scaffolding_is_no_unit() {
    let project = with_stack(aks(2))
        .with("modules/aks/.boilerplate/terragrunt.hcl", "{{ .Name }}")
        .on_disk();
    project.git("init -q");
    project.git("add .");
    assert_eq!(rows(&project.check("").json(), "findings", "rule"), [""; 0]);
}

#[test]
fn a_unit_may_be_generated_into_the_folder_of_its_stack() {
    let text = unit("aks", "aks", "no_dot_terragrunt_stack = true")
        .replace("path = \"aks\"", "path = \".\"");
    let report = with_stack(text).check();
    assert_eq!((roots(&report)[0], nodes(&report)), ("live", vec![Some(4)]));
}

#[test]
fn two_blocks_with_one_path_are_both_checked() {
    assert_eq!(
        nodes(&with_stack(aks(2) + &aks(3)).check()),
        [Some(2), Some(3)]
    );
}

#[test]
fn a_stack_that_passes_a_limit_is_refused_by_itself() {
    let huge = unit("aks", "aks", "expansion { count = 1e12 }");
    let report = with_stack(aks(2))
        .with("huge/terragrunt.stack.hcl", huge)
        .check();
    assert_eq!(nodes(&report), [Some(2)]);
    let [refusal] = &report.findings[..] else {
        panic!("{:?}", report.findings)
    };
    assert_eq!(refusal.location.path(), "huge/terragrunt.stack.hcl");
    assert!(refusal.message.contains("limit"), "{}", refusal.message);
}
