//! Adds a house rule to the built-in ones.

use std::io;

use akslint::{Checker, Format, Problem, Reporter, RuleContext, RuleInfo, Severity};

const THREE_NODES: RuleInfo = RuleInfo::new(
    "three-nodes",
    Severity::Warning,
    "A pool can scale down to fewer nodes than there are zones.",
);

fn three_nodes(context: &mut RuleContext<'_>) {
    for pool in &context.inventory().pools {
        if let Some(&least @ 1..3) = context.known(&pool.resource, &pool.min_count) {
            let problem =
                Problem::new(Severity::Warning, format!("the pool can shrink to {least}"))
                    .at(&pool.min_count, "fewer than one node in each zone")
                    .remedy("raise `min_count` to 3");
            context.report(&pool.resource, problem);
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let checker = Checker::new().path("fixtures/sample");
    let report = checker.rule(THREE_NODES, three_nodes).check()?;
    Ok(Reporter::new(Format::Compact).write(&report, &mut io::stdout())?)
}
