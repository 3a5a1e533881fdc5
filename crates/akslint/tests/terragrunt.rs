//! Terragrunt units: what they run, and with which values.

mod dependencies;
mod exclusions;
mod language;
mod stacks;

use akslint::Checker;

use crate::linked::{Files, NETWORK, assert_undecided, cluster, findings, nodes, roots, subnets};
use crate::support::Project;

const AKS: &str = "live/aks/terragrunt.hcl";
const NET: &str = "live/net/terragrunt.hcl";
const ON_NETWORK: &str = r#"
dependency "net" {
  config_path  = "../net"
  mock_outputs = { subnet_id = "mock" }
}
inputs = {
  subnet_id = dependency.net.outputs.subnet_id
  nodes     = 4
}"#;

/// A unit that runs `modules/MODULE`. `rest` starts on its second line.
fn unit(module: &str, rest: &str) -> String {
    format!("terraform {{ source = \"${{get_repo_root()}}/modules//{module}\" }}\n{rest}\n")
}

fn aks(rest: &str) -> Files {
    Files::default()
        .with("modules/aks/main.tf", cluster("var.subnet_id"))
        .with(AKS, unit("aks", rest))
}

fn two_clusters() -> Files {
    aks(ON_NETWORK)
        .with("live/other/terragrunt.hcl", unit("aks", ON_NETWORK))
        .with("modules/net/main.tf", NETWORK)
        .with(NET, unit("net", ""))
}

#[test]
fn a_unit_is_a_root_and_its_source_is_not() {
    let report = aks("include { path = find_in_parent_folders() }")
        .with("live/terragrunt.hcl", "inputs = { nodes = 7 }")
        .with(
            "modules/aks/backend.tf",
            "terraform {\nbackend \"azurerm\" {}\n}",
        )
        .check();
    assert_eq!(roots(&report), ["live/aks"]);
    assert_eq!(nodes(&report), [Some(7)]);
}

#[test]
fn an_included_file_may_name_the_source() {
    let report = aks("")
        .with(
            "live/terragrunt.hcl",
            r#"terraform { source = "../../modules/aks" }"#,
        )
        .with(AKS, "include { path = find_in_parent_folders() }")
        .check();
    assert_eq!(roots(&report), ["live/aks"]);
    assert_eq!(nodes(&report), [Some(2)]);
}

#[test]
fn a_unit_without_a_source_runs_its_own_folder() {
    let files = aks("").with("modules/aks/terragrunt.hcl", "inputs = { nodes = 9 }");
    assert_eq!(nodes(&files.check()), [Some(2), Some(9)]);
}

#[test]
fn a_source_folder_whose_own_file_sets_no_inputs_is_no_unit() {
    let files = aks("").with("modules/aks/terragrunt.hcl", "prevent_destroy = true");
    assert_eq!(roots(&files.check()), ["live/aks"]);
}

#[test]
fn a_changed_file_selects_the_units_that_use_it() {
    let files = aks(r#"include { path = "../../common/root.hcl" }
locals { env = read_terragrunt_config("../env.hcl") }
inputs = jsondecode(read_tfvars_file("../shared.tfvars"))"#)
    .with("common/root.hcl", "")
    .with("live/env.hcl", r#"locals { all = file("sizes.yaml") }"#)
    .with("live/sizes.yaml", "")
    .with("live/shared.tfvars", "nodes = 3")
    .with("modules/net/main.tf", NETWORK)
    .with(NET, unit("net", ""));
    for changed in [
        AKS,
        "common",
        "common/root.hcl",
        "live/env.hcl",
        "live/sizes.yaml",
        "live/shared.tfvars",
        "modules/aks",
        "modules/aks/main.tf",
    ] {
        let report = files.check_path(changed);
        assert_eq!(roots(&report), ["live/aks"], "{changed}");
        assert_eq!(nodes(&report), [Some(3)], "{changed}");
        assert_eq!(report.unclaimed_var_files, []);
    }
}

#[test]
fn a_deleted_file_selects_the_units_that_look_for_it() {
    let files = aks(r#"include { path = find_in_parent_folders("root.hcl") }"#);
    let report = files.checker().changes(["live/root.hcl"]).check().unwrap();
    assert_eq!(roots(&report), ["live/aks"]);
}

#[test]
fn findings_point_at_the_input_and_comments_there_silence_them() {
    let report = aks("inputs = {\n  nodes = 1200\n}").check();
    assert_eq!(findings(&report), [format!("pool-node-limit {AKS}:3")]);

    let included = aks(r#"include { path = "../root.hcl" }"#);
    let report = included
        .clone()
        .with("live/root.hcl", "inputs = { nodes = 1200 }")
        .check();
    assert_eq!(findings(&report), ["pool-node-limit live/root.hcl:1"]);
    let silenced = "# akslint-ignore: pool-node-limit\ninputs = { nodes = 1200 }\n# akslint-ignore: max-pods\nx = 1";
    let report = included.with("live/root.hcl", silenced).check();
    assert_eq!(findings(&report), ["unused-ignore live/root.hcl:3"]);

    let above_source = format!(
        "# akslint-ignore: pool-node-limit\n{}",
        unit("aks", "inputs = { nodes = 1200 }")
    );
    assert_eq!(findings(&aks("").with(AKS, above_source).check()), [""; 0]);
}

#[test]
fn a_malformed_file_is_a_finding_and_hides_only_what_it_might_set() {
    for (rest, known) in [
        (r#"include { path = "../bad.hcl" }"#, None),
        (
            "include { path = \"../bad.hcl\" }\ninputs = { nodes = 5 }",
            Some(5),
        ),
        (
            r#"locals { unused = read_terragrunt_config("../bad.hcl") }"#,
            Some(2),
        ),
    ] {
        let report = aks(rest).with("live/bad.hcl", "inputs = = 1").check();
        assert_eq!(findings(&report), ["syntax live/bad.hcl:1"], "{rest}");
        assert_eq!(nodes(&report), [known], "{rest}");
    }
    let report = aks("inputs = = 1").check_path(AKS);
    assert_eq!(findings(&report), [format!("syntax {AKS}:2")]);
}

#[test]
fn includes_that_terragrunt_refuses_make_the_defaults_unknown() {
    let files = aks(r#"include { path = find_in_parent_folders("root.hcl") }"#);
    assert_undecided(&files.check(), "finds no such file");
    let report = files
        .with("live/root.hcl", r#"include { path = "../root.hcl" }"#)
        .check();
    assert_eq!(nodes(&report), [None]);
    assert_undecided(&report, "an included file includes another");
}

#[test]
fn variables_follow_the_precedence_of_terraform() {
    let with_arguments = |arguments: &str| {
        let extra = format!(
            "extra_arguments \"all\" {{\ncommands = get_terraform_commands_that_need_vars()\n{arguments}\n}}"
        );
        format!(
            "terraform {{\nsource = \"../../modules/aks\"\n{extra}\n}}\ninputs = {{ nodes = 3 }}"
        )
    };
    let mut files = aks("inputs = { nodes = 3 }").with("live/eight.tfvars", "nodes = 8");
    files = files.with(
        AKS,
        with_arguments(r#"optional_var_files = ["none.tfvars"]"#),
    );
    let plain =
        |files: &Files| nodes(&files.checker().ambient_var("nodes", "4").check().unwrap())[0];
    assert_eq!(nodes(&files.check())[0], Some(3));
    assert_eq!(plain(&files), Some(4));
    for (count, path, text) in [
        (5, AKS, with_arguments("env_vars = { TF_VAR_nodes = 5 }")),
        (6, "modules/aks/terraform.tfvars", "nodes = 6".into()),
        (7, "live/aks/terraform.tfvars", "nodes = 7".into()),
        (
            8,
            AKS,
            with_arguments(r#"required_var_files = ["../eight.tfvars"]"#),
        ),
        (
            8,
            AKS,
            with_arguments(r#"optional_var_files = [find_in_parent_folders("eight.tfvars", "x")]"#),
        ),
        (
            8,
            AKS,
            with_arguments(r#"arguments = ["-var-file=../eight.tfvars"]"#),
        ),
        (
            9,
            AKS,
            with_arguments(r#"arguments = ["-var-file", "../eight.tfvars", "-var", "nodes=9"]"#),
        ),
    ] {
        files = files.with(path, text);
        assert_eq!(plain(&files), Some(count));
    }
    assert_eq!(roots(&files.check()), ["live/aks"]);
    assert_eq!(
        nodes(&files.checker().var("nodes", "10").check().unwrap()),
        [Some(10)]
    );

    let missing = files.with(
        AKS,
        with_arguments(r#"required_var_files = ["gone.tfvars"]"#),
    );
    assert_undecided(&missing.check(), "this var file does not exist");
}

#[test]
fn inputs_arrive_as_text() {
    let count = |declaration: &str, expression: &str, given: &str| {
        let module = cluster("null").replace("var.nodes", expression);
        let module = format!("variable \"x\" {{ {declaration} }}\n{module}");
        let files = aks(&format!("inputs = {{ x = {given} }}")).with("modules/aks/main.tf", module);
        nodes(&files.check())[0]
    };
    assert_eq!(count("default = 6", "coalesce(var.x, 8)", "null"), Some(8));
    assert_eq!(count("", "jsondecode(var.x).a", "{ a = 3 }"), Some(3));
    assert_eq!(count("", "var.x == true ? 3 : 4", "true"), Some(4));
    assert_eq!(count("type = any", "var.x.a", "{ a = 3 }"), Some(3));
    assert_eq!(
        count("type = list(number)", "var.x[1]", r#""[2, 5]""#),
        Some(5)
    );
    assert_eq!(
        count("type = map(number)", "var.x.a", "jsonencode({ a = 7 })"),
        Some(7)
    );
}

#[test]
fn a_null_input_beats_terraform_tfvars_but_no_later_file() {
    let files = aks("inputs = { nodes = null }")
        .with(
            "modules/aks/main.tf",
            cluster("null").replace("var.nodes", "coalesce(var.nodes, 8)"),
        )
        .with("live/aks/terraform.tfvars", "nodes = 3");
    assert_eq!(nodes(&files.check()), [Some(8)]);
    let files = files.with("live/aks/z.auto.tfvars", "nodes = 4");
    assert_eq!(nodes(&files.check()), [Some(4)]);
}

#[test]
fn files_beside_a_unit_are_copied_over_its_source() {
    let module = cluster("null").replace(
        "var.nodes",
        r#"local.base + yamldecode(file("${path.module}/size.yaml"))"#,
    );
    let files = aks("")
        .with("modules/aks/main.tf", module)
        .with("modules/aks/locals.tf", "locals { base = 10 }")
        .with("modules/aks/size.yaml", "1");
    assert_eq!(nodes(&files.check()), [Some(11)]);
    let files = files
        .with("live/aks/locals.tf", "locals { base = 20 }")
        .with("live/aks/size.yaml", "2");
    assert_eq!(nodes(&files.check()), [Some(22)]);
}

#[test]
fn generated_files_are_read() {
    let generate = |path: &str, contents: &str| {
        aks(&format!("generate \"it\" {{\npath = \"{path}\"\nif_exists = \"overwrite\"\ncontents = {contents}\n}}")).check()
    };
    assert_eq!(
        nodes(&generate("a.auto.tfvars.json", "jsonencode({ nodes = 5 })")),
        [Some(5)]
    );
    assert_eq!(
        nodes(&generate(
            "a_override.tf",
            r#""variable \"nodes\" { default = ${3 + 3} }""#
        )),
        [Some(6)]
    );
    assert_eq!(
        nodes(&generate("provider.tf", r#"run_cmd("x")"#)),
        [Some(2)]
    );
    let hidden = generate(
        "pool.tf",
        r#""resource \"azurerm_kubernetes_cluster\" \"b\" { ${run_cmd("x")} }""#,
    );
    assert_undecided(&hidden, "`run_cmd`");
}

#[test]
fn a_unit_may_be_json() {
    let text = r#"{
  "include": {"root": {"path": "../root.hcl", "expose": true}},
  "terraform": {"source": "../../modules//aks"},
  "locals": {"more": 3},
  "dependency": {"net": {"config_path": "../net"}},
  "inputs": {
    "nodes": "${include.root.locals.base + local.more}",
    "subnet_id": "${dependency.net.outputs.subnet_id}"
  }
}"#;
    let files = two_clusters().with("live/root.hcl", "locals { base = 2 }");
    let report = files.with("live/aks/terragrunt.hcl.json", text).check();
    assert_eq!(nodes(&report), [Some(5), Some(4)]);
    assert_eq!(subnets(&report), ["live/net 10.1.0.0/24 310"]);
}

#[test]
fn what_only_running_could_tell_is_unknown() {
    for (expression, reason) in [
        (r#"run_cmd("echo", "3")"#, "`run_cmd`"),
        (r#"sops_decrypt_file("x")"#, "`sops_decrypt_file`"),
        ("get_aws_account_id()", "`get_aws_account_id`"),
        (r#"get_env("NODES")"#, "environment variable"),
        (r#"try(get_env("NODES"), 3)"#, "environment variable"),
        (
            r#"read_terragrunt_config(".").inputs.nodes"#,
            "reads itself",
        ),
    ] {
        let report = aks(&format!("inputs = {{ nodes = {expression} }}")).check();
        assert_eq!(nodes(&report), [None], "{expression}");
        assert_undecided(&report, reason);
    }
    let secrets_first = r#"inputs = merge(yamldecode(sops_decrypt_file("x")), { nodes = 3 })"#;
    assert_eq!(nodes(&aks(secrets_first).check()), [Some(3)]);
}

#[test]
fn the_default_of_get_env_is_checked_but_never_passes_in_silence() {
    let files = aks(r#"inputs = { nodes = get_env("TF_VAR_count", 3) }"#);
    let report = files.check();
    assert_eq!(nodes(&report), [Some(3)]);
    assert_undecided(&report, "only the default of `get_env`");

    let report = files.checker().ambient_var("count", "5").check().unwrap();
    assert_eq!((nodes(&report), report.undecided.len()), (vec![Some(5)], 0));

    let empty = aks(r#"inputs = { subnet_id = get_env("SUBNET", "") }"#).check();
    assert_undecided(&empty, "only the default of `get_env`");
    let harmless = aks(r#"inputs = { owner = get_env("USER", "me") }"#).check();
    assert_eq!(harmless.undecided.len(), 0);
}

#[test]
fn a_source_that_cannot_be_read_is_undecided_if_it_looks_like_aks() {
    for (source, inputs, undecided) in [
        ("git::git@example.com:infra/modules.git//aks?ref=v1", "", 1),
        (
            "git::https://example.com/infra/platform.git",
            "node_pools = {}",
            1,
        ),
        ("../../gone/aks", "", 1),
        ("${run_cmd(\"base\")}//aks", "", 1),
        (
            "git::git@example.com:infra/aks-cluster.git//argo-cd?ref=v1",
            "",
            0,
        ),
        ("tfr:///terraform-aws-modules/eks/aws?version=20.0.0", "", 0),
    ] {
        let text = format!("terraform {{ source = \"{source}\" }}\ninputs = {{ {inputs} }}");
        let report = Files::default()
            .with("live/one/terragrunt.hcl", text)
            .check();
        let rules: Vec<_> = report.undecided.iter().map(|it| &*it.rule).collect();
        assert_eq!(rules, vec!["cluster-not-checked"; undecided], "{source}");
    }
}

#[test]
fn a_well_known_remote_source_is_understood() {
    for source in [
        "tfr:///Azure/aks/azurerm?version=9.1.0",
        "git::https://github.com/Azure/terraform-azurerm-aks.git//.?ref=9.1.0",
    ] {
        let text = format!(
            r#"terraform {{ source = "{source}" }}
dependency "net" {{ config_path = "../net" }}
inputs = {{
  agents_count    = 3
  agents_max_pods = 300
  agents_size     = "Standard_D4s_v5"
  network_plugin  = "azure"
  vnet_subnet_id  = dependency.net.outputs.vnet_subnets[0]
  node_pools      = {{ apps = {{ name = "apps", vm_size = "Standard_D4s_v5", node_count = 2 }} }}
}}"#
        );
        let network = r#"terraform { source = "tfr:///Azure/vnet/azurerm?version=4.1.0" }
inputs = {
  resource_group_name = "rg"
  use_for_each        = true
  address_space       = ["10.1.0.0/16"]
  subnet_names        = ["nodes"]
  subnet_prefixes     = ["10.1.0.0/20"]
}"#;
        let report = Files::default().with(AKS, text).with(NET, network).check();
        assert_eq!(nodes(&report), [Some(3), Some(2)]);
        assert_eq!(findings(&report), [format!("max-pods {AKS}:5")]);
        assert!(subnets(&report)[0].starts_with("live/net 10.1.0.0/20"));
    }
}

#[test]
fn nothing_outside_the_repository_is_read() {
    let project = Project::with(&[
        ("env.hcl", "inputs = { nodes = 9 }"),
        ("repo/.git/HEAD", ""),
    ]);
    project.write("repo/main.tf", cluster("null"));
    for (text, count) in [
        (r#"include { path = "../env.hcl" }"#, None),
        (
            r#"inputs = read_terragrunt_config("../env.hcl", {}).inputs"#,
            None,
        ),
        (
            r#"inputs = { nodes = length(find_in_parent_folders("env.hcl", "abc")) }"#,
            Some(3),
        ),
    ] {
        project.write("repo/terragrunt.hcl", text);
        let report = Checker::in_directory(project.path().join("repo")).check();
        assert_eq!(nodes(&report.unwrap()), [count], "{text}");
    }
}

#[test]
fn files_are_read_however_they_were_saved() {
    let saved = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let files = Files::default()
        .with("modules/aks/main.tf", cluster("var.subnet_id"))
        .with("modules/net/main.tf", NETWORK)
        .with("live/net/Terragrunt.HCL", saved(unit("net", "")))
        .with(AKS, saved(unit("aks", ON_NETWORK)));
    assert_eq!(subnets(&files.check()), ["live/net 10.1.0.0/24 155"]);
}

#[test]
fn endless_reading_is_refused_and_spoils_no_other_unit() {
    let endless = r#"inputs = { nodes = length([
  for a in range(1000) : [for b in range(1000) : read_terragrunt_config("../env.hcl")]
]) }"#;
    let files = two_clusters()
        .with("live/env.hcl", "")
        .with("live/a/terragrunt.hcl", unit("aks", endless));
    let report = files.check();
    assert!(
        findings(&report).contains(&"syntax live/a/terragrunt.hcl:3".to_owned()),
        "{:?}",
        findings(&report)
    );
    assert_eq!(nodes(&report), [Some(4), Some(4)]);
    assert!(
        findings(&report)
            .iter()
            .any(|it| it.starts_with("subnet-headroom"))
    );
}
