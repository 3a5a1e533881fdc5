//! Holds each stand-in against every release of the real module. It needs their clones:
//!
//! ```sh
//! MODULE_CLONES=../clones cargo test real_modules -- --ignored --nocapture
//! ```

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use akslint::Checker;
use akslint::model::Inventory;
use regex::{Captures, Regex};
use serde_json::json;

use crate::support::{Project, fixture};

/// Stands for a value that Terraform refuses, since not every call suits every release.
const REFUSED: &str = "Refused";
const DOWNLOAD: &str = ".terraform/modules/real";

/// Each module, with its first release that has a stand-in.
const MODULES: [(&str, [u32; 2]); 9] = [
    ("aks", [4, 0]),
    ("avm-res-containerservice-managedcluster", [0, 1]),
    ("avm-res-network-virtualnetwork", [0, 1]),
    ("cidr-subnets", [1, 0]),
    ("claranet-subnet", [7, 0]),
    ("claranet-vnet", [7, 0]),
    ("network", [1, 1]),
    ("subnets", [1, 0]),
    ("vnet", [1, 0]),
];

#[test]
#[ignore = "needs clones of the modules"]
#[expect(clippy::print_stdout, reason = "the counts go in the docs")]
fn stand_ins_give_what_the_real_modules_do() {
    let clones = PathBuf::from(std::env::var_os("MODULE_CLONES").expect("MODULE_CLONES is unset"));
    let mut differences = Vec::new();
    for (name, first) in MODULES {
        let clone = clones.join(name);
        let calls = fs::read_to_string(fixture(&format!("modules/{name}.hcl"))).unwrap();
        let tags = releases(&clone, first);
        for tag in &tags {
            let found = compare(&clone, tag, &calls).into_iter();
            differences.extend(found.map(|it| format!("{name} {tag}: {it}")));
        }
        println!("{name}: {} releases", tags.len());
    }
    assert!(differences.is_empty(), "\n{}", differences.join("\n"));
}

fn git(clone: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(clone);
    command
}

fn releases(clone: &Path, first: [u32; 2]) -> Vec<String> {
    let tags = String::from_utf8(git(clone).arg("tag").output().unwrap().stdout).unwrap();
    let is_release = |tag: &&str| {
        let numbers = tag.trim_start_matches('v').split('.').map(str::parse);
        let numbers: Result<Vec<u32>, _> = numbers.collect();
        numbers.is_ok_and(|numbers| numbers[..] >= first[..])
    };
    let releases: Vec<_> = tags.lines().filter(is_release).map(str::to_owned).collect();
    assert!(!releases.is_empty(), "{} has no tags", clone.display());
    releases
}

/// The facts that the real module gives and the stand-in does not.
fn compare(clone: &Path, tag: &str, calls: &str) -> Vec<String> {
    let project = Project::with(&[]);
    let download = project.path().join(DOWNLOAD);
    fs::create_dir_all(&download).unwrap();
    let archive = git(clone)
        .args(["archive", tag, "*.tf"])
        .stdout(Stdio::piped())
        .spawn();
    let mut archive = archive.unwrap();
    let mut tar = Command::new("tar");
    tar.arg("-xC")
        .arg(&download)
        .stdin(archive.stdout.take().unwrap());
    assert!(tar.status().unwrap().success() && archive.wait().unwrap().success());

    let version = tag.trim_start_matches('v');
    let mut manifest = Vec::new();
    let call = Regex::new(r#"(?ms)^module "(\w+)" \{\n +source += "([^"]+)"\n.*?^\}"#).unwrap();
    let calls = call.replace_all(calls, |call: &Captures<'_>| {
        let folder = call[2].split_once("//").map_or("", |(_, folder)| folder);
        let dir = format!("{DOWNLOAD}/{folder}");
        manifest.push(json!({"Key": call[1], "Source": call[2], "Version": version, "Dir": dir}));
        with_inputs_of(&download.join(folder), &call[0]).unwrap_or_default()
    });
    project.write("main.tf", calls.replace("VERSION", version));

    let survey = || facts(&Checker::in_directory(project.path()).parse().unwrap());
    let stand_in = survey();
    let manifest = json!({ "Modules": manifest }).to_string();
    project.write(".terraform/modules/modules.json", manifest);
    let real = survey();

    let extra = stand_in.keys().filter(|key| !real.contains_key(*key));
    let differing = real.iter().filter_map(|(key, real)| {
        let own = stand_in.get(key).map_or("missing", String::as_str);
        (own != real && !real.contains(REFUSED)).then(|| format!("{key} is {own}, not {real}"))
    });
    differing
        .chain(extra.map(|key| format!("{key} is extra")))
        .collect()
}

/// `call` without the arguments that the module in `folder` lacks, if there is such a folder.
fn with_inputs_of(folder: &Path, call: &str) -> Option<String> {
    let files = fs::read_dir(folder)
        .ok()?
        .map(|entry| entry.unwrap().path());
    let text: String = files.filter_map(|it| fs::read_to_string(it).ok()).collect();
    let argument = Regex::new(r"(?m)^  (\w+) +=(?:.*\{\n(?:    .*\n)+  \}|.*)\n").unwrap();
    let kept = argument.replace_all(call, |argument: &Captures<'_>| {
        let name = &argument[1];
        let is_taken = ["source", "version"].contains(&name)
            || text.contains(&format!("variable \"{name}\""))
            || text.contains(&format!("variable {name} "));
        if is_taken { &argument[0] } else { "" }.to_owned()
    });
    Some(kept.into_owned())
}

/// Every field of every resource, without origins and with addresses in place of ids.
fn facts(inventory: &Inventory) -> BTreeMap<String, String> {
    let refusal =
        r#"reason: "(?:Terraform fails here|variable `\w+` has no value).*?location: \S+"#;
    let refusal = Regex::new(refusal).unwrap();
    let noise = [
        r", Origin \{.*?sensitive: \w+ \}",
        r" \{ reason: .*?location: \S+ \}",
        r"resource: Resource \{.*?external: \w+, inputs: \[.*?\] \}",
        r"lifecycle: Lifecycle \{.*?is_stub: \w+ \}",
    ];
    let noise = Regex::new(&noise.join("|")).unwrap();
    let id = Regex::new(r"(Cluster|Subnet|Network)Id\((\d+)\)").unwrap();
    let field = Regex::new(r"(\w+): ((?:[^:,]|, [^a-z])+)").unwrap();
    let address = |id: &Captures<'_>| {
        let index: usize = id[2].parse().unwrap();
        match &id[1] {
            "Cluster" => inventory.clusters[index].resource.address.clone(),
            "Subnet" => inventory.subnets[index].resource.address.clone(),
            _ => inventory.networks[index].resource.address.clone(),
        }
    };
    let mut facts = BTreeMap::new();
    macro_rules! add {
        ($($($list:ident).+),*) => {$(
            for item in &inventory.$($list).+ {
                let text = format!("{item:?}");
                let text = refusal.replace_all(&text, REFUSED);
                let text = noise.replace_all(&text, "");
                for found in field.captures_iter(&id.replace_all(&text, address)) {
                    let key = format!("{} {}", item.resource.address, &found[1]);
                    facts.insert(key, found[2].to_owned());
                }
            }
        )*};
    }
    add!(
        clusters,
        pools,
        networks,
        subnets,
        peerings,
        extraction.gaps
    );
    assert!(facts.values().any(|fact| fact.starts_with("Known")));
    facts
}
