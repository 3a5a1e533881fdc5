//! A configuration that is wrong stops the check, and says where and why.

use super::{cluster, project};

/// Each case is a configuration, then `=>`, and how the message goes on after the file's name.
const CASES: &str = r#"
excludes = []
=> 1:1: no key here is called `excludes`; did you mean `exclude`?
zzz = 1
=> 1:1: no key here is called `zzz`; use `exclude`, `keep-free-percent`,
[[environments]]
name = "a"
var_files = []
=> 3:1: no key here is called `var_files`; did you mean `var-files`?
[limits]
nodes-per-clusters = 1
=> 2:1: no key here is called `nodes-per-clusters`; did you mean `nodes-per-cluster`?
[rules]
max-pod = "off"
=> 2:1: no rule is called `max-pod`; did you mean `max-pods`?
rules.max-pods = "warn"
=> 1:18: no severity is called `warn`; did you mean `warning`?
clusters = [{ name = "a", network-mode = "overlays" }]
=> 1:42: no network mode is called `overlays`; did you mean `overlay`?
keep-free-percent = 120
=> 1:21: invalid value: integer `120`, expected a whole number from 0 to 99
limits.pods-per-node = "many"
=> 1:24: invalid type: string "many", expected a whole number from 1 to
[subnets]
name = "a"
=> 1:1: this takes a list: write `["…"]`, or `[[…]]` above each entry
exclude = "examples"
=> 1:11: this takes a list
[rules]
[rules]
=> 2:2: duplicate key; keep one
exclude = [
=> 1:12: unclosed array
exclude = ["a[b"]
=> 1:12: error parsing glob 'a[b': unclosed character class
exclude = ["../a"]
=> 1:12: a pattern must name something in or below
subnets = [{ name = "a", address-prefixes = ["10.0.0/24"] }]
=> 1:46: `10.0.0/24` is not a range
subnets = [{ name = "a", address-prefixes = ["10.0.1.0/22"] }]
=> 1:46: `10.0.1.0/22` has host bits set; did you mean `10.0.0.0/22`?
subnets = [{ name = "a", address-prefixes = ["10.0.0.0/30"] }]
=> 1:46: no Azure subnet has the size of `10.0.0.0/30`
subnets = [{ name = "a", address-prefixes = [] }]
=> 1:45: give at least one range
subnets = [{ used-addresses = 1 }]
=> 1:12: say what this entry describes
subnets = [{ resource-group = "a" }]
=> 1:31: give the subnet's `name` too
subnets = [{ id = "var.subnet_id" }]
=> 1:19: this is not the Azure id of a subnet; a variable goes in `reference`
subnets = [{ id = "a", name = "b" }]
=> 1:31: give `id` or the names, not both
subnets = [{ reference = "subnet_id" }]
=> 1:26: `subnet_id` is not a Terraform reference
subnets = [{ name = "a", root = "gone" }]
=> 1:33: `gone` does not exist
[[environments]]
=> 1:1: missing key `name`
environments = [{ name = "a", root = "gone" }]
=> 1:38: `gone` does not exist
environments = [{ name = "a", root = "docs" }]
=> 1:38: `docs` holds no Terraform
environments = [{ name = "a", var-files = ["gone.tfvars"] }]
=> 1:44: `gone.tfvars` does not exist
environments = [{ name = "a", var-files = ["docs"] }]
=> 1:44: `docs` is a folder, not a file
environments = [{ name = "a" }, { name = "A" }]
=> 1:42: each environment of a root needs a name of its own
environments = [{ name = "a", variables.nodes = 1 }]
=> 1:49: the root `.` declares no variable `nodes`
modules."a/b/c" = "main.tf"
=> 1:19: `main.tf` is a file, not a folder
vm-sizes = [{ name = "New", vcpus = 2 }]
=> 1:22: `New` is not in the catalogue, so it needs `vcpus` and `memory-gib`
vm-sizes = [{ name = "New", memory-gib = nan }]
=> 1:42: invalid value: floating point `NaN`, expected a number of GiB
quotas = [{ region = "westeurope" }]
=> 1:11: give a quota
quotas = [{ region = "<REGION>", vcpus = 1 }]
=> 1:22: `<REGION>` is not a region
quotas = [{ families.standardDSv5 = 1 }]
=> 1:22: no VM family is called `standardDSv5`; did you mean `standardDSv5Family`?
"#;

#[test]
fn each_error_names_its_line_and_column() {
    let project = project(&cluster(""), "");
    project.write("docs/README.md", "");
    let (mut config, mut wrong) = (Vec::new(), Vec::new());
    for line in CASES.trim().lines() {
        let Some(expected) = line.strip_prefix("=> ") else {
            config.push(line);
            continue;
        };
        project.write("akslint.toml", std::mem::take(&mut config).join("\n"));
        let outcome = project.check("");
        if !outcome
            .refusal()
            .starts_with(&format!("akslint.toml:{expected}"))
        {
            wrong.push(format!("wanted {expected}\n   got {}", outcome.stderr));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.concat());
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let project = project(&cluster(""), "");
    assert!(
        project
            .check("--config gone.toml")
            .refusal()
            .starts_with("cannot read gone.toml")
    );
    for (bytes, expected) in [
        (vec![0, 1, 2, 0xff], "akslint.toml: the file is binary"),
        (
            vec![b' '; 5 << 20],
            "akslint.toml: this passes the limit of 4 MiB",
        ),
        (
            [b"a = ".to_vec(), vec![b'['; 100_000]].concat(),
            "akslint.toml:1:",
        ),
    ] {
        project.write("akslint.toml", bytes);
        let outcome = project.check("");
        assert!(
            outcome.refusal().starts_with(expected),
            "{}",
            outcome.stderr
        );
    }
}
