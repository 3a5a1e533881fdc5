//! Compares a plan with a root module, to find the root that it was made from.

use akslint_eval::{Declaration, Marks, Members, Module, Value};
use rustc_hash::FxHashSet;

use super::Plan;
use super::address::ResourceAddress;
use super::planned::{Configured, ValueTrees, parse, with_plan_origin};

/// The resources and module calls of a plan's root module.
pub(crate) struct RootBlocks<'p> {
    plan: &'p Plan,
    /// Such as `azurerm_subnet.nodes` and `module.aks`.
    addresses: FxHashSet<String>,
}

impl<'p> RootBlocks<'p> {
    pub(crate) fn of(plan: &'p Plan) -> Self {
        let addresses = if let Some(root) = &plan.configuration {
            let calls = root
                .module_calls
                .keys()
                .map(|name| format!("module.{name}"));
            root.resources.keys().cloned().chain(calls).collect()
        } else {
            let instances = plan
                .entries
                .iter()
                .map(|(address, _)| ResourceAddress::parse(address));
            instances.map(ResourceAddress::outermost).collect()
        };
        Self { plan, addresses }
    }

    /// How many blocks and variables only one of the plan and `module` has. It is `None` if they
    /// share less than half of their blocks, since the plan is then of another root.
    pub(crate) fn distance(&self, module: &Module) -> Option<usize> {
        let (planned, own) = (
            self.addresses.len(),
            module.resources().iter().chain(module.calls()),
        );
        let count = own.clone().count();
        let shared = own
            .filter(|block| self.addresses.contains(block.key()))
            .count();
        // A state lacks the blocks that have no instance.
        let most = match self.plan.configuration {
            Some(_) => planned.max(count),
            None => planned,
        };
        let variables = self.plan.configuration.as_ref().map_or(0, |root| {
            let declared = module.variables().iter().map(Declaration::key);
            let shared = declared
                .filter(|name| root.variables.contains(*name))
                .count();
            root.variables.len() + module.variables().len() - 2 * shared
        });
        (shared > 0 && 2 * shared >= most).then(|| planned + count - 2 * shared + variables)
    }
}

/// The values that `plan` records for the variables of `module`, each located at its `variable`
/// block. It is `None` for a state, which records none.
pub(crate) fn variables(plan: &Plan, module: &Module) -> Option<Members> {
    if plan.configuration.is_none() && plan.variables.is_empty() {
        return None;
    }
    let given = plan.variables.iter().filter_map(|(name, variable)| {
        let header = module.variable(name)?.header();
        let trees = ValueTrees::of(parse(&variable.value)?, Marks::NONE);
        let leaf = |leaf: Option<Value>| {
            with_plan_origin(leaf.unwrap_or_else(Value::null), &header, &plan.location)
        };
        Some((
            name.as_str().into(),
            trees.cursor(Configured::NotListed).whole(&leaf),
        ))
    });
    Some(given.collect())
}
