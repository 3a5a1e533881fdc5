//! Interprets the unknowns of a plan. Each is an argument that was omitted, the id of another
//! resource, or a value that is really known only after apply.

use akslint_eval::{Evaluator, InstanceId, Unknown, Value};
use akslint_model::{self as model, Address, Location, Step};

use super::{Join, after_apply, id_owner};
use crate::plan::address::ResourceAddress;
use crate::plan::document::{Expression, Mode};
use crate::plan::entries::{PlanEntry, Side};
use crate::plan::planned::{Configured, Cursor, Planned, UnknownResolver, ValueTrees, parse};
use crate::plan::references::{Dependencies, ExpressionScope, ModuleInputs, ValueUse, source};

/// The longest chain of ids that are another resource's id, as an association's is its subnet's.
const MAX_DEPTH: usize = 16;

/// A join, with the evaluator whose instances it refers to.
#[derive(Clone, Copy)]
struct JoinContext<'a, 'w, 'p> {
    join: &'w Join<'p>,
    evaluator: &'a Evaluator<'w>,
}

/// Resolves the unknowns of one instance.
struct InstanceResolver<'a, 'w, 'p> {
    context: JoinContext<'a, 'w, 'p>,
    address: &'p str,
    entry: &'p PlanEntry,
    calls: &'a [Step<'p>],
    each: Option<&'p Expression>,
    header: Location,
}

/// The arguments of the instance at `address`, whose block is `id`.
pub(super) fn arguments<'w, 'p>(
    join: &'w Join<'p>,
    evaluator: &Evaluator<'w>,
    id: InstanceId,
    address: &'p str,
    entry: &'p PlanEntry,
) -> Option<Planned> {
    let trees = ValueTrees::parse(entry.values(join.side)?);
    let parts = ResourceAddress::parse(address);
    let declared = join.plan.declared_at(&parts);
    let expressions = declared.and_then(|resource| parse(&resource.expressions));
    let resolver = InstanceResolver {
        context: JoinContext { join, evaluator },
        address,
        entry,
        calls: &parts.calls,
        each: declared.map(|resource| &resource.for_each_expression),
        header: evaluator.instance(id).header(),
    };
    let configured_as = expressions
        .as_ref()
        .map_or(Configured::NotListed, Configured::Block);
    trees.cursor(configured_as).arguments(&resolver)
}

/// The output `name` of a module that cannot be read. If the plan's references show that it is one
/// resource's id, it links to that resource.
pub(super) fn output<'w>(
    join: &'w Join<'_>,
    evaluator: &Evaluator<'w>,
    call: InstanceId,
    name: &str,
) -> Option<Value> {
    let instance = evaluator.instance(call);
    join.addresses.owns(evaluator, call).then_some(())?;
    let context = JoinContext { join, evaluator };
    let calls = ResourceAddress::parse(instance.address()).calls;
    let output = join.plan.module_at(&calls)?.outputs.get(name)?;
    let scope = ExpressionScope {
        caller: &context,
        calls: &calls,
        each: None,
        value_use: ValueUse::Any,
    };
    match join.references.of(&output.expression, scope) {
        Dependencies::One(address, Some(attribute)) if attribute == "id" => context.id_of(address),
        _ => Some(unexplained(
            &format!("`{}.{name}`", instance.address()),
            &instance.header(),
        )),
    }
}

/// The unknown that every reference to `attribute` of the instance at `address` shares.
fn shared<'p>(join: &Join<'p>, address: &'p str, attribute: &str, location: &Location) -> Value {
    let mut shared = join.shared.borrow_mut();
    let make = || after_apply(format!("{address}.{attribute}"), location);
    let entry = shared.entry((address, attribute.to_owned()));
    entry.or_insert_with(make).clone()
}

impl JoinContext<'_, '_, '_> {
    fn id_of(self, address: &str) -> Option<Value> {
        let Self { join, evaluator } = self;
        let block = join.addresses.placeholder(evaluator, address);
        let block = block.filter(|_| join.depth.get() < MAX_DEPTH)?;
        join.depth.update(|depth| depth + 1);
        let id = evaluator.member(block, "id");
        join.depth.update(|depth| depth - 1);
        Some(id)
    }
}

impl<'p> JoinContext<'_, '_, 'p> {
    fn sources_in(self, value: &Value, value_use: ValueUse) -> Dependencies<'p> {
        if value.is_wholly_known() {
            return Dependencies::Nothing;
        }
        if let Some(id) = id_owner(value) {
            let entry = self.join.entry(self.evaluator, id);
            return entry.map_or(Dependencies::Many, |entry| {
                source(entry, Some("id"), value_use)
            });
        }
        let inner = |member| self.sources_in(member, value_use);
        match (value.as_mapping(), value.as_sequence()) {
            (Some(members), _) => members.values().map(inner).collect(),
            (_, Some(members)) => members.iter().map(inner).collect(),
            _ => Dependencies::Many,
        }
    }
}

impl<'p> ModuleInputs<'p> for JoinContext<'_, '_, 'p> {
    fn sources(
        &self,
        calls: &[Step<'_>],
        path: &[Step<'_>],
        value_use: ValueUse,
    ) -> Option<Dependencies<'p>> {
        let nearest = self.join.addresses.module(self.evaluator, calls);
        let call = nearest.filter(|nearest| nearest.is_exact)?.instance;
        let (variable, rest) = path.split_first()?;
        let mut value = self.evaluator.argument(call, variable.name)?.value;
        let mut keys = [variable].into_iter().chain(rest).map(|step| step.key);
        for step in rest.iter().take_while(|_| keys.next() == Some("")) {
            match value.as_mapping() {
                Some(members) => {
                    value = members.get(step.name).cloned().unwrap_or_else(Value::null);
                }
                None => break,
            }
        }
        Some(self.sources_in(&value, value_use))
    }
}

impl UnknownResolver for InstanceResolver<'_, '_, '_> {
    fn unknown(&self, cursor: Cursor<'_>) -> Option<Value> {
        let join = self.context.join;
        let what = format!("`{}` of `{}`", cursor.name, self.address);
        let expression = match (cursor.configured_as, cursor.expression()) {
            (Configured::Omitted, _) if self.entry.mode == Mode::Managed => return None,
            (_, Some(expression)) => expression,
            _ => return Some(unexplained(&what, &self.header)),
        };
        let name = cursor.name.to_ascii_lowercase();
        let is_id = name.ends_with("id") || name.ends_with("ids");
        let is_subnet_id = is_id && name.contains("subnet");
        let scope = ExpressionScope {
            caller: &self.context,
            calls: self.calls,
            each: self.each,
            value_use: if is_subnet_id {
                ValueUse::SubnetId
            } else {
                ValueUse::Any
            },
        };
        // An azurerm argument that depends on nothing unknown must have evaluated to null, for
        // Azure to fill in. That does not hold for a member of an expression, or for azapi.
        let is_whole = matches!(cursor.configured_as, Configured::Expression(_));
        let may_be_null = is_whole && self.entry.ty.starts_with("azurerm_");
        let found = match join.references.of(&expression, scope) {
            _ if is_subnet_id && is_whole && uses_subnet_name(&expression) => None,
            Dependencies::Nothing if may_be_null && !is_id => return None,
            Dependencies::One(address, attribute) => match attribute.as_deref() {
                Some("id") | None if is_id => self.context.id_of(address),
                Some("name") if self.is_named_by(address, &name) => {
                    Some(shared(join, address, "name", &self.header))
                }
                _ => None,
            },
            _ => None,
        };
        Some(found.unwrap_or_else(|| match cursor.name {
            "name" if cursor.is_top => shared(join, self.address, "name", &self.header),
            _ => unexplained(&what, &self.header),
        }))
    }

    fn is_mirror(&self, block: Cursor<'_>) -> bool {
        let join = self.context.join;
        let ids = || {
            let entries = join.plan.entries.iter();
            let entries = entries
                .filter(|(_, entry)| entry.mode == Mode::Managed && entry.is_read(Side::Before));
            let ids = entries.filter_map(|(_, entry)| entry.values(Side::Before)?.id_and_type().id);
            ids.map(|id| id.to_lowercase()).collect()
        };
        // An azapi body is exactly what was sent, so a nested `id` there is a reference and not a
        // mirror.
        let id = block.id().filter(|_| self.entry.ty.starts_with("azurerm_"));
        id.is_some_and(|id| join.ids.get_or_init(ids).contains(&id.to_lowercase()))
    }
}

impl InstanceResolver<'_, '_, '_> {
    /// Whether `attribute` takes the name of the resource at `address`, as `virtual_network_name`
    /// does for an `azurerm_virtual_network`.
    fn is_named_by(&self, address: &str, attribute: &str) -> bool {
        let entry = self.context.join.plan.entries.get(address);
        let noun = entry.and_then(|(_, entry)| entry.ty.strip_prefix("azurerm_"));
        noun.is_some() && noun == attribute.strip_suffix("_name")
    }
}

/// Whether `expression` refers to a subnet's name. If it gives an id, it then builds that id rather
/// than passing one on, as `replace(azurerm_subnet.a.id, azurerm_subnet.a.name, "b")` does.
fn uses_subnet_name(expression: &Expression) -> bool {
    expression.references.iter().any(|reference| {
        let mut steps = Address::new(reference).steps().map(|step| step.name);
        (steps.next(), steps.nth(1)) == (Some("azurerm_subnet"), Some("name"))
    })
}

/// An unknown that the plan alone cannot explain, though its configuration might.
fn unexplained(what: &str, location: &Location) -> Value {
    let cause = model::Unknown::new(format!("the plan does not give {what}"), location.clone());
    let help = "Check the plan beside its configuration, after `terraform init`.";
    Unknown::new(cause.with_help(help)).into()
}
