//! akslint agrees with what real releases of azurerm did about each edit in `fixtures/edits`.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use serde_json::{Map, json};

use super::*;
use crate::support::fixture;

const CLUSTER: &str = "azurerm_kubernetes_cluster";
const ID_PREFIX: &str =
    "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/shared/providers";
/// How many edits one root has. The pools among them must fit in one cluster.
const BATCH: usize = 90;

/// The values of attributes, by their paths.
type Settings = Map<String, Value>;

/// A row of `verdicts.tsv`, with the verdict of one release.
struct Recorded<'t> {
    verdict: &'t str,
    resource: &'t str,
    /// What both sides set, what the old one does, and what the new one does.
    settings: [&'t str; 3],
}

fn recorded<'t>(table: &'t str, release: &str) -> Vec<Recorded<'t>> {
    let mut rows = table
        .lines()
        .map(|line| line.split('\t').collect::<Vec<_>>());
    let column = rows
        .next()
        .unwrap()
        .iter()
        .position(|it| *it == release)
        .unwrap();
    let edits = rows.map(|row| {
        let [.., resource, shared, old, new] = *row else {
            panic!("{row:?}")
        };
        Recorded {
            verdict: row[column],
            resource,
            settings: [shared, old, new],
        }
    });
    edits
        .filter(|edit| !matches!(edit.verdict, "" | "invalid" | "crash"))
        .collect()
}

/// The resource as `scripts/record_edits.py` declares it.
fn declare(samples: &Value, resource: &str, label: &str, layers: &[Value]) -> String {
    let mut tree = Settings::new();
    let layers = [&samples["resources"][resource]].into_iter().chain(layers);
    for (path, value) in layers.flat_map(|layer| layer.as_object().unwrap()) {
        let (blocks, name) = path.rsplit_once('.').unwrap_or(("", path));
        let inner = blocks
            .split_terminator('.')
            .fold(&mut tree, |outer, block| {
                outer.entry(block).or_insert(json!([{}]))[0]
                    .as_object_mut()
                    .unwrap()
            });
        if value == "-" {
            inner.remove(name);
        } else {
            inner.insert(name.to_owned(), value.clone());
        }
    }
    let text = format!(
        "resource \"{resource}\" \"{label}\" {{\n{}}}\n",
        body(&tree)
    );
    text.replace('@', &label[1..]).replace('~', ID_PREFIX)
}

fn body(tree: &Settings) -> String {
    let line = |(name, value): (_, &Value)| match value[0].as_object() {
        Some(block) => format!("{name} {{\n{}}}\n", body(block)),
        None => format!("{name} = {value}\n"),
    };
    tree.iter().map(line).collect()
}

/// A root with the old side of each of `edits`, or with the new one. akslint judges only the subnets
/// and networks that pools use, so each of those gets a pool.
fn root(samples: &Value, release: &str, edits: &[Recorded<'_>], side: usize) -> String {
    let mut text = pinned(release) + "\n";
    for (label, settings) in samples["shared"].as_object().unwrap() {
        text += &declare(samples, CLUSTER, label, std::slice::from_ref(settings));
    }
    for (number, edit) in edits.iter().enumerate() {
        let layers = [0, side].map(|at| serde_json::from_str(edit.settings[at]).unwrap());
        text += &declare(samples, edit.resource, &format!("e{number}"), &layers);
        let own = |attribute| format!("${{{}.e{number}.{attribute}}}", edit.resource);
        let subnet = match edit.resource {
            "azurerm_subnet" => own("id"),
            "azurerm_virtual_network" => format!("{}/subnets/nodes", own("id")),
            _ => continue,
        };
        let user = json!({"default_node_pool.vnet_subnet_id": subnet});
        text += &declare(samples, CLUSTER, &format!("u{number}"), &[user]);
    }
    text
}

/// What akslint says of each resource, by its label, in the words of `verdicts.tsv`.
fn predictions(report: &Value) -> HashMap<&str, &str> {
    fn text<'v>(item: &'v Value, key: &str) -> &'v str {
        item[key].as_str().unwrap()
    }
    const ORDER: [&str; 5] = ["update", "rotate", "refuse", "replace", "undecided"];
    let items = |key: &str| report[key].as_array().unwrap().iter();
    let of_changes = items("changes").map(|row| {
        let verdict = match text(row, "action") {
            "rebuilt" => "rotate",
            "refused" => "refuse",
            "replaced" => "replace",
            // The mock accepts some clusters that Azure would refuse. The note covers that case.
            "created" if row["notes"].to_string().contains("this replaces it") => "replace",
            "created" if row["notes"].to_string().contains("this rebuilds it") => "rotate",
            "created" | "updated" | "scaled" | "reimaged" => "update",
            _ => "undecided",
        };
        (row, verdict)
    });
    let of_findings = items("findings").filter_map(|finding| {
        let message = text(finding, "message");
        let is_refused = message.contains(" refuses ")
            || finding["rule"] == "autoscaler-bounds" && finding["severity"] == "error";
        let verdict = message.contains(" replaces ").then_some("replace");
        Some((finding, verdict.or(is_refused.then_some("refuse"))?))
    });
    let doubts = items("undecided").filter(|check| check["rule"] == "network-change");
    let mut worst = HashMap::new();
    for (item, verdict) in of_changes
        .chain(of_findings)
        .chain(doubts.map(|check| (check, "undecided")))
    {
        let rank = |verdict: &&str| ORDER.iter().position(|it| it == verdict);
        let kept = worst
            .entry(text(item, "resource").split('.').nth(1).unwrap())
            .or_insert(verdict);
        *kept = std::cmp::max_by_key(*kept, verdict, rank);
    }
    worst
}

#[expect(clippy::print_stdout, reason = "the counts go in the docs")]
fn replay(release: &str) {
    let read = |name| fs::read_to_string(fixture("edits").join(name)).unwrap();
    let samples: Value = toml::from_str(&read("samples.toml")).unwrap();
    let table = read("verdicts.tsv");
    let edits = recorded(&table, release);
    assert!(edits.len() > 400, "{release} has {} verdicts", edits.len());

    let (mut wrong, mut counts) = (String::new(), BTreeMap::<_, usize>::new());
    for batch in edits.chunks(BATCH) {
        let project = repository(&[("main.tf", &root(&samples, release, batch, 1))]);
        project.write("main.tf", root(&samples, release, batch, 2));
        let report = compare(
            &project,
            &["--select=network-change,pool-rotation,autoscaler-bounds"],
        )
        .json();
        let predictions = predictions(&report);
        for (
            number,
            Recorded {
                verdict,
                resource,
                settings,
            },
        ) in batch.iter().enumerate()
        {
            let predicted = predictions.get(&*format!("e{number}")).unwrap_or(&"update");
            // What happens then depends on the size that Azure chose, which no file says.
            let was_left_to_azure = settings[1].ends_with("vm_size\":\"-\"}");
            let expected = match *verdict {
                _ if was_left_to_azure => "undecided",
                "none" => "update",
                other => other,
            };
            *counts.entry(expected).or_default() += 1;
            if *predicted != expected {
                writeln!(
                    wrong,
                    "{verdict}, not {predicted}: {resource} {}",
                    settings.join(" ")
                )
                .unwrap();
            }
        }
    }
    println!("{release}: {counts:?}");
    assert!(wrong.is_empty(), "azurerm {release} says\n{wrong}");
}

macro_rules! releases {
    ($($test:ident $release:literal)*) => {$(
        #[test]
        fn $test() {
            replay($release);
        }
    )*};
}

releases! {
    azurerm_3_62 "3.62.1"
    azurerm_4_59 "4.59.0"
    azurerm_4_61 "4.61.0"
    azurerm_4_62 "4.62.0"
    azurerm_4_65 "4.65.0"
    azurerm_4_67 "4.67.0"
    azurerm_4_74 "4.74.0"
}
