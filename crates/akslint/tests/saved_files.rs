//! Files as people save them give the result of a clean file.

use std::fs;

use serde_json::Value;

use crate::cases::{Case, cases};
use crate::support::{Outcome, Project};

pub(crate) fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let units = "\u{feff}".encode_utf16().chain(text.encode_utf16());
    units.flat_map(bytes).collect()
}

/// The report on `case` once its Terraform, var files and config have been through `save`.
fn report(case: &Case, folder: &str, save: impl Fn(&str) -> Vec<u8>) -> Value {
    let project = Project::with(&[]);
    for entry in walkdir::WalkDir::new(&case.folder)
        .into_iter()
        .map(Result::unwrap)
    {
        if let Ok(text) = fs::read_to_string(entry.path()) {
            let path = entry.path().strip_prefix(&case.folder).unwrap();
            let name = entry.file_name().to_str().unwrap();
            // What `file()` reads is data, which Terraform takes byte for byte.
            let is_source = [".tf", ".hcl", ".toml"]
                .iter()
                .any(|kind| name.contains(kind));
            let bytes = if is_source { save(&text) } else { text.into() };
            project.write(std::path::Path::new(folder).join(path), bytes);
        }
    }
    let mut command = project.command();
    command.current_dir(project.path().join(folder));
    let report = Outcome::of(command.args(case.arguments(&["--format", "json"]))).json();
    // The text of an edit has the line ends of its file.
    serde_json::from_str(&report.to_string().replace("\\r\\n", "\\n")).unwrap()
}

fn assert_no_case_changes(folder: &str, save: impl Fn(&str) -> Vec<u8>) {
    for case in cases("") {
        let clean = report(&case, "clean", |text| text.into());
        assert_eq!(report(&case, folder, &save), clean, "{}", case.name());
    }
}

#[test]
fn a_bom_and_crlf() {
    assert_no_case_changes("windows", |text| {
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into()
    });
}

#[test]
fn utf16_in_either_order() {
    assert_no_case_changes("little", |text| utf16(text, u16::to_le_bytes));
    assert_no_case_changes("big", |text| utf16(text, u16::to_be_bytes));
}

#[test]
fn no_final_newline_in_a_folder_with_spaces_and_accents() {
    assert_no_case_changes("Mes dépôts/aks (copie)", |text| text.trim_end().into());
}

#[test]
fn numbers_in_quotes_and_values_in_another_case() {
    let figures = |pool: &str, plugin: &str| {
        let main = format!(
            "resource \"azurerm_kubernetes_cluster\" \"main\" {{
               default_node_pool {{\n{pool}\n}}
               network_profile {{ network_plugin = \"{plugin}\" }}
             }}"
        );
        let report = akslint::check_files([("Été 2/Main.TF", main)]).unwrap();
        let pool = &report.pools[0];
        let rules: Vec<_> = report.findings.iter().map(|it| it.rule.clone()).collect();
        (
            pool.vcpus,
            pool.max_nodes,
            pool.max_pods,
            pool.network_mode,
            rules,
        )
    };
    let clean = "vm_size = \"Standard_D4s_v5\"\nauto_scaling_enabled = true\nmin_count = 2\nmax_count = 9\nmax_pods = 300";
    let typed = "vm_size = \"STANDARD_d4S_V5\"\nauto_scaling_enabled = \"true\"\nmin_count = \"2\"\nmax_count = \"9\"\nmax_pods = \"300\"";
    assert_eq!(figures(clean, "azure").1, Some(9));
    assert_eq!(figures(typed, "Azure"), figures(clean, "azure"));
}
