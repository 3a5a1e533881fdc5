//! `--set`, `--scale` and `--add-pool`, which `check` and `capacity` share.

use akslint::Checker;
use akslint_model::sort::StableSort;
use clap::{ArgMatches, Args};

use crate::pairs::{self, Pairs};

#[derive(Args)]
#[command(next_help_heading = "What-if (applied in the order given; no file is changed)")]
pub(crate) struct WhatIf {
    /// Give a pool's field another value, by azurerm's name, such as `apps.max_count=45`
    #[arg(long, value_name = "[CLUSTER/]POOL.FIELD=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,

    /// Multiply the full size of every pool, or of one cluster's, rounding up
    #[arg(long, value_name = "[CLUSTER=]FACTOR", value_parser = scaling, allow_negative_numbers = true)]
    scale: Vec<(Option<String>, f64)>,

    /// Add a pool, such as `name=gpu,vm_size=Standard_NC6s_v3,node_count=8`; also takes cluster,
    /// subnet and any field of --set
    #[arg(long, value_name = "KEY=VALUE,...", value_parser = pairs::parse)]
    add_pool: Vec<Pairs>,
}

enum Step {
    Set((String, String)),
    Scale((Option<String>, f64)),
    AddPool(Pairs),
}

impl WhatIf {
    /// `checker` with these edits. Only `matches` still knows their order.
    pub(crate) fn apply(self, checker: Checker, matches: &ArgMatches) -> Checker {
        let positions = |flag| matches.indices_of(flag).into_iter().flatten();
        let mut steps = Vec::new();
        steps.extend(positions("set").zip(self.set.into_iter().map(Step::Set)));
        steps.extend(positions("scale").zip(self.scale.into_iter().map(Step::Scale)));
        steps.extend(positions("add_pool").zip(self.add_pool.into_iter().map(Step::AddPool)));
        steps.stable_sort_by_key(|(position, _)| *position);
        steps
            .into_iter()
            .fold(checker, |checker, (_, step)| match step {
                Step::Set((target, value)) => checker.set(target, value),
                Step::Scale((None, factor)) => checker.scale(factor),
                Step::Scale((Some(cluster), factor)) => checker.scale_cluster(cluster, factor),
                Step::AddPool(pairs) => checker.add_pool(pairs),
            })
    }
}

/// An address may hold `=` in a key, and no value does.
fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (target, value) = text
        .rsplit_once('=')
        .ok_or("write it as [CLUSTER/]POOL.FIELD=VALUE")?;
    Ok((target.trim().into(), value.trim().into()))
}

fn scaling(text: &str) -> Result<(Option<String>, f64), &'static str> {
    let (cluster, factor) = text.rsplit_once('=').unzip();
    let factor = factor.unwrap_or(text).trim().parse();
    Ok((
        cluster.map(Into::into),
        factor.map_err(|_| "give a factor, such as 3 or 1.5")?,
    ))
}
