//! Updates `data/vm-sizes.csv` from the output of `az vm list-skus -o json`.
//!
//! ```sh
//! cargo run -p akslint-rules --example refresh_catalogue -- skus.json
//! ```

#![expect(clippy::print_stderr, reason = "this is a command")]

use std::collections::BTreeMap;
use std::fs;
use std::process::ExitCode;

use serde::Deserialize;

const TABLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data/vm-sizes.csv");

const MIB_PER_GIB: f64 = 1024.0;
const BYTES_PER_GIB: f64 = 1024.0 * 1024.0 * 1024.0;

/// Each numeric column, the capability that fills it, and how many of its units make one.
const FIGURES: [(&str, &str, f64); 7] = [
    ("vcpus", "vCPUs", 1.0),
    ("vcpus_available", "vCPUsAvailable", 1.0),
    ("memory_gib", "MemoryGB", 1.0),
    ("gpus", "GPUs", 1.0),
    ("temp_disk_gib", "MaxResourceVolumeMB", MIB_PER_GIB),
    ("cache_gib", "CachedDiskBytes", BYTES_PER_GIB),
    ("nvme_gib", "NvmeDiskSizeInMiB", MIB_PER_GIB),
];

/// The cells of one size, by column.
type Row<'a> = BTreeMap<&'a str, String>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sku {
    resource_type: String,
    name: String,
    family: Option<String>,
    capabilities: Option<Vec<Capability>>,
}

#[derive(Deserialize)]
struct Capability {
    name: String,
    value: String,
}

fn main() -> ExitCode {
    match run(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(summary) => {
            eprintln!("{summary}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(listings: &[String]) -> Result<String, String> {
    if listings.is_empty() {
        return Err("name one or more files with the output of `az vm list-skus -o json`".into());
    }
    let read = |path: &str| fs::read_to_string(path).map_err(|error| format!("{path}: {error}"));
    let old = read(TABLE)?;
    let mut new = old.clone();
    for path in listings {
        new = refresh(&new, &read(path)?).map_err(|error| format!("{path}: {error}"))?;
    }
    fs::write(TABLE, &new).map_err(|error| format!("{TABLE}: {error}"))?;
    let [before, after] = [old, new].map(|table| table.lines().skip(1).count());
    Ok(format!(
        "{after} sizes, of which {} are new",
        after - before
    ))
}

/// `table` with what `listing` says. Whatever that leaves out stays as it was.
fn refresh(table: &str, listing: &str) -> Result<String, String> {
    let mut skus: Vec<Sku> = serde_json::from_str(listing.trim_start_matches('\u{feff}'))
        .map_err(|error| error.to_string())?;
    skus.retain(|sku| sku.resource_type == "virtualMachines");
    if skus.is_empty() {
        return Err("it lists no VM size".into());
    }

    let mut lines = table.lines();
    let header = lines.next().unwrap_or_default();
    // Keyed in the order in which the catalogue is searched.
    let mut rows = BTreeMap::new();
    for line in lines {
        let row: Row<'_> = header
            .split(',')
            .zip(line.split(',').map(str::to_owned))
            .collect();
        rows.insert(row["name"].to_ascii_lowercase(), row);
    }
    for sku in &skus {
        let row = rows.entry(sku.name.to_ascii_lowercase()).or_default();
        sku.fill(row)
            .map_err(|error| format!("{}: {error}", sku.name))?;
    }

    let line = |row: &Row<'_>| {
        let cells = header
            .split(',')
            .map(|column| row.get(column).map_or("", String::as_str));
        cells.collect::<Vec<_>>().join(",") + "\n"
    };
    Ok(format!(
        "{header}\n{}",
        rows.values().map(line).collect::<String>()
    ))
}

impl Sku {
    fn capability(&self, name: &str) -> Option<&str> {
        let mut capabilities = self.capabilities.iter().flatten();
        capabilities
            .find(|capability| capability.name == name)
            .map(|capability| capability.value.as_str())
    }

    fn fill(&self, row: &mut Row<'_>) -> Result<(), String> {
        row.entry("name").or_insert_with(|| self.name.clone());
        row.extend(self.family.clone().map(|family| ("quota_family", family)));
        for (column, capability, unit) in FIGURES {
            if let Some(text) = self.capability(capability) {
                let figure: f64 = text
                    .parse()
                    .map_err(|_| format!("{capability} is not a number"))?;
                row.insert(
                    column,
                    ((figure / unit * 100.0).round() / 100.0).to_string(),
                );
            }
        }
        let ephemeral = self.capability("EphemeralOSDiskSupported");
        row.extend(ephemeral.map(|flag| ("ephemeral_os", flag.to_ascii_lowercase())));

        // Azure dates a size with no end in the year 9999.
        let has_end = self
            .capability("RetirementDateUtc")
            .is_some_and(|date| !date.contains("9999"));
        let status = row.entry("status").or_insert_with(|| "current".into());
        if has_end && status != "retired" {
            *status = "retiring".into();
        }

        if let Some(column) = ["vcpus", "memory_gib"]
            .iter()
            .find(|column| !row.contains_key(*column))
        {
            return Err(format!("nothing gives its {column}"));
        }
        match row.values().find(|cell| cell.contains([',', '\n', '\r'])) {
            Some(cell) => Err(format!("{cell:?} cannot stand in a cell")),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const CURRENT: &str = include_str!("../data/vm-sizes.csv");

    fn size(name: &str, capabilities: &[(&str, &str)]) -> Value {
        let capabilities = capabilities
            .iter()
            .map(|(name, value)| json!({"name": name, "value": value}));
        json!({"resourceType": "virtualMachines", "name": name, "capabilities": capabilities.collect::<Value>()})
    }

    /// The lines that `listing` brings into the table.
    fn changes(listing: &Value) -> Result<Vec<String>, String> {
        let table = refresh(CURRENT, &listing.to_string())?;
        let old: std::collections::HashSet<_> = CURRENT.lines().collect();
        Ok(table
            .lines()
            .filter(|line| !old.contains(line))
            .map(str::to_owned)
            .collect())
    }

    #[test]
    fn a_listing_with_nothing_new_leaves_the_table_as_it_is() {
        let disk = json!({"resourceType": "disks", "name": "Premium_LRS", "capabilities": null});
        let listing = json!([disk, size("STANDARD_D2S_V5", &[("vCPUs", "2")])]);
        assert!(refresh(CURRENT, &listing.to_string()).unwrap() == CURRENT.replace('\r', ""));
    }

    #[test]
    fn a_new_size_is_added_in_gib() {
        let capabilities = [
            ("vCPUs", "4"),
            ("MemoryGB", "15.5"),
            ("MaxResourceVolumeMB", "0"),
            ("CachedDiskBytes", "107374182400"),
            ("NvmeDiskSizeInMiB", "225280"),
            ("EphemeralOSDiskSupported", "True"),
            ("RetirementDateUtc", "01/01/9999"),
        ];
        let mut new = size("Standard_D4ds_v99", &capabilities);
        new["family"] = "StandardDdsv99Family".into();
        let expected = "Standard_D4ds_v99,StandardDdsv99Family,4,,15.5,,0,100,220,true,current";
        assert_eq!(changes(&json!([new, new])).unwrap(), [expected]);
    }

    #[test]
    fn an_end_date_marks_a_size_as_retiring() {
        let listing = json!([size(
            "Standard_D2s_v5",
            &[("RetirementDateUtc", "05/01/2035")]
        )]);
        let expected = "Standard_D2s_v5,standardDSv5Family,2,2,8,0,0,0,0,false,retiring";
        assert_eq!(changes(&listing).unwrap(), [expected]);
    }

    #[test]
    fn a_bad_listing_is_refused() {
        let error = |listing| changes(&listing).unwrap_err();
        assert_eq!(error(json!([])), "it lists no VM size");
        assert_eq!(
            error(json!([size("New", &[])])),
            "New: nothing gives its vcpus"
        );
        assert_eq!(
            error(json!([size("New", &[("vCPUs", "x")])])),
            "New: vCPUs is not a number"
        );
    }
}
