//! Uses `moved` blocks to find the addresses that an instance may have had before.

use akslint_eval::Instance;
use akslint_eval::syntax::{Expr, ExprKind, Step};
use akslint_model::{Address, Move, RunId};
use rustc_hash::FxHashMap;

/// Far above any real chain of moves. It ends a cycle, which Terraform refuses.
const MAX_EARLIER_ADDRESSES: usize = 64;

/// The `moved` blocks of a run.
#[derive(Default)]
pub(super) struct Moves {
    /// The `from` addresses of each `to` address. Both include the module path.
    sources: FxHashMap<String, Vec<String>>,
    /// The addresses of the module instances.
    calls: Vec<String>,
}

impl Moves {
    /// Records a module instance and its `moved` blocks.
    pub(super) fn visit(&mut self, instance: &Instance<'_>) {
        let address = instance.address();
        self.calls.push(address.to_owned());
        let Some(Ok(module)) = instance.module() else {
            return;
        };
        let files = module.files().iter();
        for block in files.flat_map(|file| file.body.blocks_of("moved")) {
            let end = |name| {
                let end = address_of(&block.body.attribute(name)?.value)?;
                Some(Address::new(address).join(end))
            };
            if let (Some(from), Some(to)) = (end("from"), end("to")) {
                self.sources.entry(to).or_default().push(from);
            }
        }
    }

    /// A [`Move`] for each earlier address of each of `resources` and of each module instance.
    pub(super) fn resolve<'a>(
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

    /// The addresses that the instance at `address` may have had, most recent first.
    fn earlier_addresses(&self, address: &str, is_resource: bool) -> Vec<String> {
        let mut found = vec![address.to_owned()];
        let mut next = 0;
        while next < found.len().min(MAX_EARLIER_ADDRESSES) {
            let later = found[next].clone();
            let implied = implied_by_count(&later).filter(|_| is_resource);
            let moved = (!self.sources.is_empty()).then(|| self.one_step_back(&later));
            for earlier in moved.into_iter().flatten().chain(implied) {
                if found.len() < MAX_EARLIER_ADDRESSES && !found.contains(&earlier) {
                    found.push(earlier);
                }
            }
            next += 1;
        }
        found.split_off(1)
    }

    /// The addresses that a single `moved` block turns into `address`. For `module.a[0].b.c[1]`,
    /// the block's `to` may be `module.a`, `module.a[0]`, `module.a[0].b.c` or the whole address.
    fn one_step_back<'m>(&'m self, address: &'m str) -> impl Iterator<Item = String> {
        let address = Address::new(address);
        let mut targets: Vec<_> = address
            .ancestors()
            .flat_map(|outer| [outer, outer.without_key()])
            .collect();
        targets.dedup();
        targets.into_iter().rev().flat_map(move |to| {
            let sources = self.sources.get(to.as_str()).into_iter().flatten();
            sources.filter_map(move |from| address.moved(to, Address::new(from)))
        })
    }
}

/// Without a `moved` block, Terraform still moves `a.b` to `a.b[0]` when a resource gains `count`,
/// and back when it loses it. It does not do that for modules.
fn implied_by_count(address: &str) -> Option<String> {
    let address = Address::new(address);
    match address.split_last()?.1.key {
        "" => Some(format!("{address}[0]")),
        "[0]" => Some(address.without_key().to_string()),
        _ => None,
    }
}

/// `expr` as the evaluator prints an address.
pub(super) fn address_of(expr: &Expr) -> Option<String> {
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
