//! The earlier addresses that `moved` blocks give an instance.

use akslint_eval::Instance;
use akslint_eval::syntax::{Expr, ExprKind, Step};
use akslint_model::{Move, RunId};
use rustc_hash::FxHashMap;

/// Far above any real chain. Terraform refuses a cycle, which would give addresses without end.
const MAX_EARLIER_ADDRESSES: usize = 64;

/// The `moved` blocks of a run.
#[derive(Default)]
pub(crate) struct Moves {
    /// Each `from` by its `to`, both from the root down.
    sources: FxHashMap<String, Vec<String>>,
    /// The addresses of the module instances.
    calls: Vec<String>,
}

impl Moves {
    /// Adds a module instance, and the blocks in it.
    pub(crate) fn visit(&mut self, instance: &Instance<'_>) {
        let address = instance.address();
        self.calls.push(address.to_owned());
        let Some(Ok(module)) = instance.module() else {
            return;
        };
        let dot = if address.is_empty() { "" } else { "." };
        let files = module.files().iter();
        for block in files.flat_map(|file| file.body.blocks_of("moved")) {
            let end = |name| {
                let end = address_of(&block.body.attribute(name)?.value)?;
                Some(format!("{address}{dot}{end}"))
            };
            if let (Some(from), Some(to)) = (end("from"), end("to")) {
                self.sources.entry(to).or_default().push(from);
            }
        }
    }

    /// Where each of `resources` and each module instance may have been.
    pub(crate) fn resolve<'a>(
        &'a self,
        run: RunId,
        resources: impl Iterator<Item = &'a str>,
    ) -> Vec<Move> {
        let calls = self.calls.iter().map(|call| (call.as_str(), false));
        let instances = resources.map(|resource| (resource, true)).chain(calls);
        let moves = instances.flat_map(|(to, is_resource)| {
            let sources = self.earlier_addresses(to, is_resource).into_iter();
            sources.map(move |from| Move::new(run, from, to))
        });
        moves.collect()
    }

    /// Where the instance at `address` may have been, latest first.
    fn earlier_addresses(&self, address: &str, is_resource: bool) -> Vec<String> {
        let mut found = vec![address.to_owned()];
        let mut next = 0;
        while next < found.len().min(MAX_EARLIER_ADDRESSES) {
            let later = found[next].clone();
            let implied = implied_by_count(&later).filter(|_| is_resource);
            for earlier in self.one_step_back(&later).chain(implied) {
                if found.len() < MAX_EARLIER_ADDRESSES && !found.contains(&earlier) {
                    found.push(earlier);
                }
            }
            next += 1;
        }
        found.split_off(1)
    }

    fn one_step_back<'m>(&'m self, address: &'m str) -> impl Iterator<Item = String> {
        let ends = address.match_indices(['.', '[']).map(|(at, _)| at);
        ends.chain([address.len()]).flat_map(move |end| {
            let (to, rest) = address.split_at(end);
            let sources = self.sources.get(to).into_iter().flatten();
            // A key on either side makes the block about one instance, not about all of them.
            let applies = move |from: &&String| !(from.ends_with(']') && rest.starts_with('['));
            sources
                .filter(applies)
                .map(move |from| format!("{from}{rest}"))
        })
    }
}

/// Terraform itself moves a resource, though no module, that gains or loses `count`.
fn implied_by_count(address: &str) -> Option<String> {
    match address.strip_suffix("[0]") {
        Some(plain) => Some(plain.to_owned()),
        None => (!address.ends_with(']')).then(|| format!("{address}[0]")),
    }
}

/// `expr` as the evaluator prints an address.
fn address_of(expr: &Expr) -> Option<String> {
    let (start, steps) = match &expr.kind {
        ExprKind::Variable(name) => return Some(name.to_string()),
        ExprKind::Traversal(start, steps) => (address_of(start)?, steps),
        _ => return None,
    };
    steps.iter().try_fold(start, |address, step| match step {
        Step::Attribute(name) => Some(format!("{address}.{name}")),
        Step::Index(key) => match &key.kind {
            ExprKind::Number(index) => Some(format!("{address}[{index}]")),
            ExprKind::String(name) => Some(format!("{address}[{name:?}]")),
            _ => None,
        },
        Step::Splat(_) => None,
    })
}
