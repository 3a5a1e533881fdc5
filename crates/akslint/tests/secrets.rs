//! No format of `check` or `capacity` shows a sensitive value, or a figure that follows from one.

use akslint::{Capacity, CapacityFormat, CapacityReporter, Checker, Format, Reporter};

const TEMPLATE: &str = include_str!("secrets/main.tf.in");
const SEEDS: std::ops::Range<u64> = 0..2;

const CONFIG: &str = r#"
[[quotas]]
vcpus = 150
families = { standardDSv5Family = 90, standardESv3Family = 90 }

[[subnets]]
reference = "azurerm_kubernetes_cluster_node_pool.by_id.vnet_subnet_id"
address-prefixes = ["10.99.0.0/27"]
"#;

/// The template with a value chosen for each attribute.
#[derive(Clone)]
struct Sample {
    /// The text before each attribute, and after the last.
    texts: Vec<&'static str>,
    values: Vec<&'static str>,
}

/// How a value is made sensitive.
#[derive(Clone, Copy, Debug)]
enum Marking {
    Function,
    Default,
    VarFile,
}

/// The template's text, and the values that each of its attributes may have.
fn template() -> (Vec<&'static str>, Vec<Vec<&'static str>>) {
    let (_, body) = TEMPLATE.split_once("\n\n").unwrap();
    let pieces = body.split(['«', '»']);
    let choices = pieces.clone().skip(1).step_by(2);
    let choices = choices.map(|choices| choices.split('|').collect());
    (pieces.step_by(2).collect(), choices.collect())
}

impl Sample {
    /// The capacity, and with it the check, when the attribute at the index in `secret` is sensitive.
    fn capacity(&self, secret: Option<(usize, Marking)>) -> Capacity {
        let mut values: Vec<_> = self.values.iter().map(ToString::to_string).collect();
        let (mut variable, mut var_file) = (String::new(), String::new());
        if let Some((index, marking)) = secret {
            let value = std::mem::replace(&mut values[index], "var.secret".into());
            // A variable cannot hold a reference.
            match if value.contains(".id") {
                Marking::Function
            } else {
                marking
            } {
                Marking::Function => values[index] = format!("sensitive({value})"),
                Marking::Default => variable = format!("default = {value}"),
                Marking::VarFile => var_file = format!("secret = {value}"),
            }
        }
        values.push(format!(
            "variable \"secret\" {{\nsensitive = true\n{variable}\n}}\n"
        ));
        let pairs = self.texts.iter().zip(&values);
        let terraform = pairs.flat_map(|(text, value)| [*text, value]).collect();
        let files = [
            ("main.tf", terraform),
            ("terraform.tfvars", var_file),
            ("akslint.toml", CONFIG.to_owned()),
        ];
        let mut capacity = Checker::in_memory(files).capacity().unwrap();
        // SARIF would spend most of the test on the rules' pages.
        capacity.report.rules.clear();
        capacity
    }
}

/// The text of every format of both commands.
fn outputs(capacity: &Capacity) -> Vec<String> {
    use CapacityFormat::{Html, Human, Json, Markdown};
    let checks = Format::ALL
        .iter()
        .map(|&format| Reporter::new(format).verbose(true).width(300));
    let checks = checks.map(|reporter| reporter.render(&capacity.report));
    let rooms = [Human, Json, Markdown, Html].map(CapacityReporter::new);
    checks
        .chain(rooms.map(|reporter| reporter.width(300).render(capacity)))
        .collect()
}

/// Each finding and undecided check, and the fit of each cluster, without any text or figure.
fn verdicts(capacity: &Capacity) -> Vec<String> {
    let report = &capacity.report;
    let findings = report
        .findings
        .iter()
        .map(|found| format!("{} {}", found.severity, found.rule));
    let undecided = report.undecided.iter().map(|check| check.rule.clone());
    let fits = capacity
        .clusters
        .iter()
        .map(|cluster| format!("{:?}", cluster.fit));
    let mut verdicts: Vec<_> = findings.chain(undecided).chain(fits).collect();
    verdicts.sort();
    verdicts.dedup();
    verdicts
}

/// All that a report may tell of a secret: which checks fail where, how much of their text is
/// withheld, what their remedies do, which limits fit, and what belongs to which network.
fn outline(capacity: &Capacity) -> Vec<String> {
    let findings = capacity.report.findings.iter().map(|found| {
        let places: Vec<_> = found.related.iter().map(|other| &other.location).collect();
        let withheld = (
            found.sensitive,
            found.help.contains("withheld"),
            found.help.lines().count(),
            found
                .remedies
                .iter()
                .map(|remedy| remedy.effect)
                .collect::<Vec<_>>(),
        );
        format!(
            "{:?}",
            (
                &found.rule,
                found.severity,
                &found.resource,
                &found.location,
                places,
                withheld
            )
        )
    });
    let undecided = capacity.report.undecided.iter();
    let undecided =
        undecided.map(|check| format!("{} {} {}", check.rule, check.resource, check.location));
    let limits = capacity.clusters.iter().flat_map(|cluster| &cluster.limits);
    let limits = limits.map(|limit| format!("{:?} {:?}", limit.kind, limit.fit));
    let links = capacity
        .networks
        .iter()
        .map(|network| network.ranges.len().to_string());
    findings
        .chain(undecided)
        .chain(limits)
        .chain(links)
        .collect()
}

#[test]
fn each_attribute_in_turn_is_kept_secret() {
    let (texts, choices) = template();
    let (mut words_hidden, mut pairs_compared) = (0, 0);
    for seed in SEEDS {
        let mut rng = fastrand::Rng::with_seed(seed);
        // The first values are mostly sound, and one fault can mask another.
        let values = choices.iter().map(|values| {
            values[if rng.bool() {
                0
            } else {
                rng.usize(..values.len())
            }]
        });
        let sample = Sample {
            texts: texts.clone(),
            values: values.collect(),
        };
        let open = sample.capacity(None);
        let open_text = outputs(&open).concat().to_lowercase();
        for (index, value) in sample.values.iter().enumerate() {
            let markings = [Marking::Function, Marking::Default, Marking::VarFile];
            let secret = Some((index, rng.choice(markings).unwrap()));
            let context = format!("seed {seed}, {value}, {secret:?}");
            let hidden = sample.capacity(secret);
            assert_eq!(verdicts(&hidden), verdicts(&open), "{context}");
            let text = outputs(&hidden).concat();

            // A word that no other attribute has must be nowhere.
            let is_own = |word: &&str| {
                sample
                    .values
                    .iter()
                    .filter(|other| other.contains(word))
                    .count()
                    == 1
            };
            let words = value.split(['"', '/']).filter(|word| word.contains("zq"));
            for word in words.filter(is_own).map(str::to_lowercase) {
                let shows = |line: &&str| line.to_lowercase().contains(&word);
                assert_eq!(text.lines().find(shows), None, "{context}");
                words_hidden += usize::from(open_text.contains(&word));
            }

            // Another value with the same verdicts must give the same text. A `null` is no
            // value, and leaves the attribute unset.
            let mut other = sample.clone();
            let others = choices[index].iter().filter(|other| *other != value);
            other.values[index] = rng.choice(others.collect::<Vec<_>>()).unwrap();
            if [value, other.values[index]]
                .iter()
                .any(|value| value.starts_with("null"))
            {
                continue;
            }
            let other = other.capacity(secret);
            if outline(&other) == outline(&hidden) {
                let other_text = outputs(&other).concat();
                let mut lines = text.lines().zip(other_text.lines());
                assert_eq!(
                    lines.find(|(ours, theirs)| ours != theirs),
                    None,
                    "{context}"
                );
                pairs_compared += 1;
            }
        }
    }
    assert!(
        words_hidden > 20 && pairs_compared > 40,
        "{words_hidden} {pairs_compared}"
    );
}
