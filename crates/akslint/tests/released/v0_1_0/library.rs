//! Written against release 0.1.0 (commit 3dad76d). NEVER EDIT: if this fails, a user breaks too.
//!
//! What `Checker`, the reporters and `Sizer` do.

use std::fs;

use akslint::model::{Choice, Count, FileKind, Fit, LimitKind, NetworkMode, RangeKind, Setting};
use akslint::{
    CapacityFormat, CapacityReporter, Checker, Diagnostic, Error, Format, Problem, Report,
    Reporter, RuleContext, RuleInfo, Severity, Sizer, Threshold,
};
use miette::Diagnostic as _;

use super::{commit_all, project, severity_of};

pub(super) const RULES: &[&str] = &[
    "max-pods",
    "pool-pod-minimum",
    "pool-node-limit",
    "cluster-node-limit",
    "cluster-pool-limit",
    "cluster-pod-limit",
    "vm-size-minimum",
    "vm-size-unknown",
    "vcpu-quota",
    "subnet-capacity",
    "subnet-headroom",
    "pod-subnet-capacity",
    "pod-cidr-capacity",
    "vnet-address-limit",
    "invalid-cidr",
    "subnet-outside-vnet",
    "subnet-overlap",
    "peering-overlap",
    "service-cidr",
    "pod-cidr-overlap",
    "reserved-range",
    "dns-service-ip",
    "subnet-delegation",
    "api-server-subnet",
    "outbound-ports",
    "network-profile",
    "system-pool",
    "autoscaler-bounds",
    "surge-setting",
    "pool-name",
    "os-disk-size",
    "ephemeral-os-disk",
    "max-pods-oversized",
    "retired-feature",
    "network-change",
    "pool-rotation",
    "syntax",
    "plan-mismatch",
    "cluster-not-checked",
    "unused-config",
    "unused-ignore",
];

const POOL: &str = r#"variable "max_pods" {}
resource "azurerm_kubernetes_cluster" "main" {
  default_node_pool {
    name       = "system"
    vm_size    = "Standard_D4s_v5"
    node_count = 3
    max_pods   = var.max_pods
  }
}"#;

fn nodes(checker: Checker) -> Vec<Option<i64>> {
    checker
        .check()
        .unwrap()
        .pools
        .iter()
        .map(|pool| pool.max_nodes)
        .collect()
}

fn overflow(checker: Checker) -> Option<Severity> {
    severity_of(&checker.check().unwrap(), "subnet-capacity")
}

#[test]
fn every_rule_keeps_its_name() {
    for name in RULES {
        let rule = akslint::rule(name).unwrap();
        assert!(akslint::rules().any(|listed| listed == rule), "{name}");
        assert!(
            !rule.summary.is_empty() && !rule.explanation.is_empty(),
            "{name}"
        );
    }
    assert!(matches!(
        akslint::rule("no-such-rule"),
        Err(Error::Usage { .. })
    ));
}

#[test]
fn one_call_checks_paths_or_files() {
    let shop = project("shop");
    let report = akslint::check([shop.path().join("infra")]).unwrap();
    assert_eq!(
        severity_of(&report, "subnet-capacity"),
        Some(Severity::Error)
    );

    let report = akslint::check_files([("main.tf", POOL), ("terraform.tfvars", "max_pods = 300")]);
    let report = report.unwrap();
    let finding = report
        .findings
        .iter()
        .find(|finding| finding.rule == "max-pods")
        .unwrap();
    let location = &finding.location;
    assert_eq!(
        (location.path(), location.line(), location.column()),
        ("terraform.tfvars", 1, 12)
    );
    assert_eq!(
        (location.text(), location.range(), location.end()),
        ("300", 11..14, (1, 15))
    );
    assert_eq!(location.file().kind(), FileKind::Values);
    assert_eq!(location.to_string(), "terraform.tfvars:1:12");
    assert_eq!(
        finding.resource,
        "azurerm_kubernetes_cluster.main.default_node_pool"
    );
    assert!(
        finding
            .related
            .iter()
            .any(|related| related.location.path() == "main.tf")
    );
    let mut edits = finding.remedies.iter().flat_map(|remedy| &remedy.edits);
    assert!(edits.any(|edit| edit.location == *location && edit.value == "250"));
    assert!(report.count(Severity::Error) >= 1 && !finding.sensitive && !finding.help.is_empty());
}

#[test]
fn a_report_lists_what_was_checked() {
    let shop = project("shop");
    let report = Checker::in_directory(shop.path()).check().unwrap();
    let prod = Some("infra/env/prod.tfvars");
    let run = report
        .runs
        .iter()
        .find(|run| run.environment.as_deref() == prod)
        .unwrap();
    assert_eq!(
        (&*run.root, &*run.var_files),
        ("infra", &["infra/env/prod.tfvars".to_owned()][..])
    );
    assert!(
        report
            .unclaimed_var_files
            .iter()
            .any(|var_file| var_file.file == "notes/stray.tfvars")
    );
    assert!(
        report
            .rules
            .iter()
            .any(|rule| rule.name == "subnet-capacity")
    );

    let pool = report
        .pools
        .iter()
        .find(|pool| pool.environment.as_deref() == prod)
        .unwrap();
    assert_eq!(
        (pool.max_nodes, pool.max_pods, pool.surge, pool.vcpus),
        (Some(10), Some(30), Some(1), Some(4))
    );
    assert_eq!(pool.network_mode, Some(NetworkMode::NodeSubnet));
    assert_eq!(pool.subnet.as_deref(), Some("azurerm_subnet.nodes"));
    let subnet = report
        .subnets
        .iter()
        .find(|subnet| subnet.environment.as_deref() == prod)
        .unwrap();
    assert_eq!((subnet.usable, subnet.required), (Some(251), Some(341)));
    let finding = report
        .findings
        .iter()
        .find(|finding| finding.rule == "subnet-capacity")
        .unwrap();
    assert_eq!(
        (&*finding.root, &*finding.environments),
        ("infra", &*run.var_files)
    );
}

#[test]
fn options_choose_the_inputs() {
    let shop = project("shop");
    let checker = || Checker::in_directory(shop.path());
    let dev = || checker().environment("dev");
    assert_eq!(nodes(checker().path("infra")), [Some(3), Some(10)]);
    assert_eq!(nodes(dev()), [Some(3)]);
    assert_eq!(nodes(dev().var("nodes", "5")), [Some(5)]);
    assert_eq!(nodes(dev().ambient_var("nodes", "5")), [Some(3)]);
    assert_eq!(
        dev().ambient_var("max_pods", "40").check().unwrap().pools[0].max_pods,
        Some(40)
    );
    assert_eq!(
        nodes(
            checker()
                .var("nodes", "5")
                .var_file("infra/env/prod.tfvars")
        ),
        [Some(10)]
    );
    assert!(nodes(checker().changes(["infra/aks/main.tf"])).contains(&Some(10)));
    assert_eq!(nodes(checker().changes([""; 0])), []);
    let report = dev().workspace("blue").check().unwrap();
    assert_eq!(report.clusters[0].name.as_deref(), Some("shop-blue"));

    for with_quota in [
        dev().quota("usage.json"),
        dev().quota_in("westeurope", "usage.json"),
    ] {
        assert_eq!(
            severity_of(&with_quota.check().unwrap(), "vcpu-quota"),
            Some(Severity::Error)
        );
    }
    let elsewhere = dev().quota_in("eastus", "usage.json").check().unwrap();
    assert_eq!(severity_of(&elsewhere, "vcpu-quota"), None);
}

#[test]
fn options_choose_the_rules() {
    let shop = project("shop");
    let checker = || Checker::in_directory(shop.path());
    assert_eq!(
        overflow(checker().select("subnet-capacity")),
        Some(Severity::Error)
    );
    assert_eq!(overflow(checker().select("max-pods")), None);
    assert_eq!(overflow(checker().ignore("subnet-capacity")), None);
    assert_eq!(
        overflow(checker().config("lenient.toml")),
        Some(Severity::Warning)
    );
    fs::rename(
        shop.path().join("lenient.toml"),
        shop.path().join("akslint.toml"),
    )
    .unwrap();
    assert_eq!(
        checker().check().unwrap().config.as_deref(),
        Some("akslint.toml")
    );
    assert_eq!(overflow(checker()), Some(Severity::Warning));
    assert_eq!(overflow(checker().no_config()), Some(Severity::Error));
    let inventory = checker().parse().unwrap();
    let report = checker().check_inventory(&inventory).unwrap();
    assert_eq!(
        severity_of(&report, "subnet-capacity"),
        Some(Severity::Warning)
    );
}

#[test]
fn a_plan_is_checked() {
    let folder = project("plan");
    let checker = || Checker::in_directory(folder.path());
    let file = fs::File::open(folder.path().join("plan.json")).unwrap();
    for checker in [
        checker().plan("plan.json"),
        checker().plan_from("plan", file).unwrap(),
    ] {
        assert_eq!(
            severity_of(&checker.check().unwrap(), "max-pods"),
            Some(Severity::Error)
        );
    }
}

#[test]
fn a_base_holds_what_is_not_new() {
    let shop = project("shop");
    commit_all(shop.path());
    fs::write(shop.path().join("infra/env/dev.tfvars"), "nodes = 4").unwrap();
    let report = Checker::in_directory(shop.path())
        .base("HEAD")
        .check()
        .unwrap();
    assert_eq!(severity_of(&report, "subnet-capacity"), None);
    let base = report.base.unwrap();
    assert_eq!(base.reference, "HEAD");
    assert!(
        base.findings
            .iter()
            .any(|finding| finding.rule == "subnet-capacity")
    );
    let sides = [&base.subnets[0].before, &base.subnets[0].after];
    assert_eq!(
        sides.map(|side| side.as_ref().unwrap().required),
        [Some(124), Some(155)]
    );
    assert_eq!(
        Checker::in_directory(shop.path().join("infra"))
            .git_prefix()
            .unwrap(),
        "infra"
    );
}

#[test]
fn a_parsed_model_says_where_values_come_from_and_can_be_changed() {
    let shop = project("shop");
    let checker = Checker::in_directory(shop.path()).environment("prod");
    let mut inventory = checker.parse().unwrap();
    let (id, pool) = inventory.each_pool().next().unwrap();
    let origin = pool.node_count.origin().unwrap();
    assert!(matches!(origin.choice, Choice::Written));
    assert_eq!(
        (origin.location.path(), origin.location.text()),
        ("infra/env/prod.tfvars", "10")
    );
    assert_eq!(origin.attribute.as_deref(), Some("node_count"));
    assert_eq!(origin.provider_attribute, Some("node_count"));
    assert_eq!(
        origin.receiver.as_ref().unwrap().path(),
        "infra/aks/main.tf"
    );
    assert_eq!(origin.arguments[0].path(), "infra/main.tf");
    assert_eq!(pool.resource.calls[0].path(), "infra/main.tf");
    assert!(pool.is_default && pool.max_count.is_unset());
    let cluster = &inventory[*pool.cluster.value().unwrap()];
    assert_eq!(cluster.name.origin().unwrap().choice, Choice::Computed);
    let subnet = &inventory[*pool.subnet.value().unwrap()];
    assert_eq!(
        inventory[*subnet.network.value().unwrap()]
            .name
            .value()
            .unwrap(),
        "shop"
    );
    assert_eq!(inventory[pool.resource.run].root, "infra");

    let verdict = |inventory: &_| {
        severity_of(
            &checker.check_inventory(inventory).unwrap(),
            "subnet-capacity",
        )
    };
    assert_eq!(verdict(&inventory), Some(Severity::Error));
    inventory[id].node_count = Setting::known(3);
    assert_eq!(verdict(&inventory), None);
}

#[test]
fn the_default_of_a_registry_module_is_implied() {
    let call = "module \"aks\" {\nsource = \"Azure/aks/azurerm\"\nversion = \"9.4.1\"\n}";
    let inventory = Checker::in_memory([("main.tf", call)]).parse().unwrap();
    let pool = &inventory.pools[0];
    assert_eq!(pool.vm_size.origin().unwrap().choice, Choice::Implied);
    assert_eq!(pool.resource.input_for("max_pods"), "agents_max_pods");
}

#[test]
fn help_that_a_caller_writes_over_the_parsers_is_reported() {
    let checker = Checker::in_memory([("main.tf", POOL)]);
    let mut inventory = checker.parse().unwrap();
    let mut unknown = (**inventory.pools[0].max_pods.unknown().unwrap()).clone();
    unknown.help = Some("Ask the platform team:\nteam = 1".to_owned());
    inventory.pools[0].max_pods = Setting::Unknown(unknown.into());
    let mut report = checker.check_inventory(&inventory).unwrap();
    let undecided = report
        .undecided
        .iter()
        .find(|check| check.rule == "max-pods")
        .unwrap();
    assert_eq!(
        undecided.help.as_deref(),
        Some("Ask the platform team:\nteam = 1")
    );

    for check in &mut report.undecided {
        check.help = Some("Ask the network team:\nteam = 2".to_owned());
    }
    let text = Reporter::new(Format::Human).verbose(true).render(&report);
    assert!(
        text.contains("Ask the network team:") && text.contains("team = 2"),
        "{text}"
    );
    assert!(!text.contains("team = 1"), "{text}");
}

const BUDGET: RuleInfo = RuleInfo::new("budget", Severity::Warning, "A pool holds too many pods.")
    .explained("Pods cost money.")
    .examples("max_pods = 100", "max_pods = 30")
    .refused_with(&["TooDear"])
    .stated_in(&["https://example.com/budget"]);

fn budget(context: &mut RuleContext<'_>) {
    for (id, pool) in context.inventory().each_pool() {
        let Some(&max_pods) = context.known(&pool.resource, &pool.max_pods) else {
            continue;
        };
        let pods = max_pods * context.figures(id).max_nodes.unwrap();
        if pods > 100 {
            let problem = Problem::new(Severity::Warning, format!("{pods} pods"))
                .at(&pool.max_pods, "on each node")
                .also(&pool.node_count, "the nodes")
                .remedy("shrink it");
            context.report(&pool.resource, problem);
        }
    }
}

#[test]
fn a_rule_of_ones_own_works_like_any_other() {
    let check = |values: &str| {
        let files = [("main.tf", POOL), ("terraform.tfvars", values)];
        Checker::in_memory(files)
            .rule(BUDGET, budget)
            .select("budget")
            .check()
            .unwrap()
    };
    let report = check("max_pods = 100");
    let finding = report
        .findings
        .iter()
        .find(|finding| finding.rule == "budget")
        .unwrap();
    assert_eq!(
        (&*finding.message, &*finding.label),
        ("300 pods", "on each node")
    );
    assert_eq!(
        (finding.severity, finding.location.text()),
        (Severity::Warning, "100")
    );
    assert!(finding.help.contains("shrink it"));
    assert!(
        finding
            .related
            .iter()
            .any(|related| related.message == "the nodes")
    );
    assert!(report.rules.contains(&BUDGET));

    assert_eq!(severity_of(&check("max_pods = 30"), "budget"), None);
    assert_eq!(
        severity_of(&check("max_pods = 100 # akslint-ignore: budget"), "budget"),
        None
    );
    assert!(
        check("")
            .undecided
            .iter()
            .any(|check| check.rule == "budget")
    );
}

#[test]
fn errors_are_typed() {
    let error = |checker: Checker| checker.check().unwrap_err();
    let pool = || Checker::in_memory([("main.tf", POOL), ("bad.toml", "= =")]);
    assert!(matches!(error(pool().path("gone")), Error::Unreadable { path, .. } if path == "gone"));
    assert!(matches!(
        error(Checker::in_memory([("a.txt", "")])),
        Error::NoTerraform { .. }
    ));
    assert!(matches!(
        error(pool().var("undeclared", "1")),
        Error::Usage { .. }
    ));
    assert!(
        matches!(error(pool().config("bad.toml")), Error::Invalid { place, .. } if place.starts_with("bad.toml"))
    );
    let report = akslint::check_files([("main.tf", "resource {")]).unwrap();
    assert_eq!(severity_of(&report, "syntax"), Some(Severity::Error));
}

#[test]
fn every_format_renders() {
    let shop = project("shop");
    let report = Checker::in_directory(shop.path()).check().unwrap();
    for name in [
        "human", "compact", "json", "sarif", "github", "azure", "gitlab", "junit", "markdown",
    ] {
        let format: Format = name.parse().unwrap();
        assert!(
            Format::ALL.contains(&format) && format.name() == name && format.to_string() == name
        );
        let reporter = Reporter::new(format).verbose(true).color(false).width(120);
        let mut written = Vec::new();
        reporter.write(&report, &mut written).unwrap();
        let text = reporter.render(&report);
        assert!(
            text.contains("subnet-capacity") && text.as_bytes() == written,
            "{name}"
        );
    }
    assert!("no-such-format".parse::<Format>().is_err());
    assert_eq!(
        (Format::default(), CapacityFormat::default()),
        (Format::Human, CapacityFormat::Human)
    );
    assert!(
        Reporter::new(Format::Compact)
            .color(true)
            .render(&report)
            .contains('\x1b')
    );
    assert!(
        Reporter::new(Format::Github)
            .directory("azure")
            .render(&report)
            .contains("file=azure/infra/")
    );

    let json: serde_json::Value =
        serde_json::from_str(&Reporter::new(Format::Json).render(&report)).unwrap();
    assert_eq!(json, serde_json::to_value(&report).unwrap());

    let finding = report
        .findings
        .iter()
        .find(|finding| finding.rule == "subnet-capacity")
        .unwrap();
    let diagnostic = Diagnostic::from(finding);
    assert_eq!(diagnostic.code().unwrap().to_string(), "subnet-capacity");
    assert_eq!(diagnostic.severity(), Some(miette::Severity::Error));
    assert!(diagnostic.source_code().is_some() && diagnostic.labels().unwrap().count() > 0);
}

#[test]
fn thresholds_are_ordered() {
    use akslint::{Finding, Location, Undecided};
    let reached = |report: &Report| {
        [
            Threshold::Error,
            Threshold::Warning,
            Threshold::Undecided,
            Threshold::Never,
        ]
        .map(|threshold| threshold.is_reached_by(report))
    };
    let finding = |severity| Finding::new("own", severity, "text", Location::default());
    let mut report = Report::default();
    report.findings.push(finding(Severity::Note));
    assert_eq!(reached(&report), [false; 4]);
    report.undecided.push(Undecided::new(
        "own",
        "reason",
        Location::opaque("plan.json"),
    ));
    assert_eq!(reached(&report), [false, false, true, false]);
    report.findings.push(finding(Severity::Warning));
    assert_eq!(reached(&report), [false, true, true, false]);
    report.findings.push(finding(Severity::Error));
    assert_eq!(reached(&report), [true, true, true, false]);
    assert_eq!(Threshold::default(), Threshold::Error);
    assert!(Severity::Note < Severity::Warning && Severity::Warning < Severity::Error);
}

#[test]
fn capacity_says_how_much_room_is_left() {
    let shop = project("shop");
    let capacity = Checker::in_directory(shop.path())
        .environment("dev")
        .capacity()
        .unwrap();
    let cluster = &capacity.clusters[0];
    assert_eq!(
        (cluster.fit, cluster.first_limit),
        (Fit::Fits, Some(LimitKind::Subnet))
    );
    assert_eq!(cluster.pools[0].more_nodes, Count::Exact(4));
    let usage = &capacity.subnets[0].usage;
    let figures = [
        usage.usable,
        usage.steady,
        usage.surge,
        usage.required,
        usage.free,
    ];
    assert_eq!(figures.map(Count::value), [251, 93, 31, 124, 127].map(Some));
    assert_eq!(
        (
            usage.prefixes[0].to_string(),
            usage.shares[0].per_node.at_least()
        ),
        ("10.20.0.0/24".to_owned(), 31)
    );
    assert!(
        capacity.vcpus[0]
            .quotas
            .iter()
            .any(|quota| quota.required == Count::Exact(16))
    );
    assert!(
        capacity.networks[0]
            .ranges
            .iter()
            .any(|range| range.kind == RangeKind::Subnet && range.subnet == Some(0))
    );
    assert!(
        Fit::Fits < Fit::Unknown
            && Fit::Unknown < Fit::NoRoomToUpgrade
            && Fit::NoRoomToUpgrade < Fit::Exceeded
    );

    for format in [
        CapacityFormat::Human,
        CapacityFormat::Json,
        CapacityFormat::Markdown,
        CapacityFormat::Html,
    ] {
        let text = CapacityReporter::new(format)
            .color(false)
            .width(120)
            .render(&capacity);
        assert!(text.contains("10.20.0.0/24"), "{format:?}");
    }
}

#[test]
fn a_sizer_gives_the_smallest_ranges() {
    let sizer = Sizer::new(50).max_pods(250).max_surge("1");
    let subnet = sizer.size(NetworkMode::NodeSubnet).unwrap().subnet;
    assert_eq!(
        (subnet.required, subnet.prefix_length, subnet.usable),
        (12_801, 18, 16_379)
    );
    let kubenet = sizer.size(NetworkMode::Kubenet).unwrap();
    assert_eq!(
        (
            kubenet.subnet.required,
            kubenet.pod_cidr.unwrap().prefix_length
        ),
        (51, 18)
    );
    let too_dense = Sizer::new(3)
        .max_pods(300)
        .size(NetworkMode::Overlay)
        .unwrap();
    assert!(
        too_dense
            .broken_limits
            .iter()
            .any(|limit| limit.rule == "max-pods")
    );
    assert!(matches!(
        Sizer::new(0).size(NetworkMode::Overlay),
        Err(Error::Usage { .. })
    ));
}
