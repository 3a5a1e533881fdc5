//! What each unknown of a plan stands for: an omission, a link, or a value that nobody knows yet.

use akslint_eval::{Evaluator, InstanceId, Unknown, Value};
use akslint_model::{self as model, Location, Step};

use super::{Join, after_apply, identified};
use crate::plan::address::ResourceAddress;
use crate::plan::document::{Expression, Mode};
use crate::plan::entries::{Entry, Side};
use crate::plan::planned::{Cursor, Planned, Stated, Trees, UnknownResolver, parse};
use crate::plan::references::{Caller, Dependencies, Purpose, Scope, source};

/// How many ids may be another's in a row, as an association's is its subnet's.
const MAX_DEPTH: usize = 16;

/// A join, with the evaluator whose instances it refers to.
#[derive(Clone, Copy)]
struct Joined<'a, 'w, 'p> {
    join: &'w Join<'p>,
    evaluator: &'a Evaluator<'w>,
}

/// Judges the values of one instance.
struct InstanceResolver<'a, 'w, 'p> {
    joined: Joined<'a, 'w, 'p>,
    address: &'p str,
    entry: &'p Entry,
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
    entry: &'p Entry,
) -> Option<Planned> {
    let trees = Trees::parse(entry.values(join.side)?);
    let parts = ResourceAddress::parse(address);
    let declared = join.plan.declared_at(&parts);
    let expressions = declared.and_then(|it| parse(&it.expressions));
    let subject = InstanceResolver {
        joined: Joined { join, evaluator },
        address,
        entry,
        calls: &parts.calls,
        each: declared.map(|it| &it.for_each_expression),
        header: evaluator.instance(id).header(),
    };
    let stated = expressions.as_ref().map_or(Stated::Unseen, Stated::Block);
    trees.cursor(stated).arguments(&subject)
}

/// An output of a module that cannot be read, if it can only be one resource's id.
pub(super) fn output<'w>(
    join: &'w Join<'_>,
    evaluator: &Evaluator<'w>,
    call: InstanceId,
    name: &str,
) -> Option<Value> {
    let instance = evaluator.instance(call);
    join.places.owns(evaluator, call).then_some(())?;
    let joined = Joined { join, evaluator };
    let calls = ResourceAddress::parse(instance.address()).calls;
    let output = join.plan.module_at(&calls)?.outputs.get(name)?;
    let scope = Scope {
        caller: &joined,
        calls: &calls,
        each: None,
        purpose: Purpose::Any,
    };
    match join.references.of(&output.expression, scope) {
        Dependencies::One(address, Some(attribute)) if attribute == "id" => joined.id_of(address),
        _ => Some(unclear(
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

impl Joined<'_, '_, '_> {
    fn id_of(self, address: &str) -> Option<Value> {
        let Self { join, evaluator } = self;
        let block = join.places.placeholder(evaluator, address);
        let block = block.filter(|_| join.depth.get() < MAX_DEPTH)?;
        join.depth.update(|depth| depth + 1);
        let id = evaluator.member(block, "id");
        join.depth.update(|depth| depth - 1);
        Some(id)
    }
}

impl<'p> Joined<'_, '_, 'p> {
    fn sources_in(self, value: &Value, purpose: Purpose) -> Dependencies<'p> {
        if value.is_wholly_known() {
            return Dependencies::Nothing;
        }
        if let Some(id) = identified(value) {
            let entry = self.join.entry(self.evaluator, id);
            return entry.map_or(Dependencies::Many, |it| source(it, Some("id"), purpose));
        }
        let inner = |member| self.sources_in(member, purpose);
        match (value.as_mapping(), value.as_sequence()) {
            (Some(members), _) => members.values().map(inner).collect(),
            (_, Some(members)) => members.iter().map(inner).collect(),
            _ => Dependencies::Many,
        }
    }
}

impl<'p> Caller<'p> for Joined<'_, '_, 'p> {
    fn sources(
        &self,
        calls: &[Step<'_>],
        path: &[Step<'_>],
        purpose: Purpose,
    ) -> Option<Dependencies<'p>> {
        let place = self.join.places.module_place(self.evaluator, calls);
        let call = place.filter(|it| it.is_exact)?.instance;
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
        Some(self.sources_in(&value, purpose))
    }
}

impl UnknownResolver for InstanceResolver<'_, '_, '_> {
    fn unknown(&self, place: Cursor<'_>) -> Option<Value> {
        let join = self.joined.join;
        let what = format!("`{}` of `{}`", place.name, self.address);
        let expression = match (place.stated, place.expression()) {
            (Stated::Omitted, _) if self.entry.mode == Mode::Managed => return None,
            (_, Some(expression)) => expression,
            _ => return Some(unclear(&what, &self.header)),
        };
        let name = place.name.to_ascii_lowercase();
        let is_id = name.ends_with("id") || name.ends_with("ids");
        let is_subnet_id = is_id && name.contains("subnet");
        let scope = Scope {
            caller: &self.joined,
            calls: self.calls,
            each: self.each,
            purpose: if is_subnet_id {
                Purpose::SubnetId
            } else {
                Purpose::Any
            },
        };
        // Azure fills in no part of an expression, and nothing that azapi sends.
        let may_be_null =
            matches!(place.stated, Stated::Expression(_)) && self.entry.ty.starts_with("azurerm_");
        let found = match join.references.of(&expression, scope) {
            Dependencies::Nothing if may_be_null && !is_id => return None,
            Dependencies::One(address, attribute) => match attribute.as_deref() {
                Some("id") | None if is_id => self.joined.id_of(address),
                Some("name") if self.is_named_by(address, &name) => {
                    Some(shared(join, address, "name", &self.header))
                }
                _ => None,
            },
            _ => None,
        };
        Some(found.unwrap_or_else(|| match place.name {
            "name" if place.is_top => shared(join, self.address, "name", &self.header),
            _ => unclear(&what, &self.header),
        }))
    }

    fn is_elsewhere(&self, block: Cursor<'_>) -> bool {
        let join = self.joined.join;
        let ids = || {
            let entries = join.plan.entries.iter();
            let entries =
                entries.filter(|(_, it)| it.mode == Mode::Managed && it.is_read(Side::Before));
            let ids = entries.filter_map(|(_, it)| it.values(Side::Before)?.summary().id);
            ids.map(|id| id.to_lowercase()).collect()
        };
        // azapi's bodies are what was sent, and list other resources by their ids.
        let id = block.id().filter(|_| self.entry.ty.starts_with("azurerm_"));
        id.is_some_and(|id| join.ids.get_or_init(ids).contains(&id.to_lowercase()))
    }
}

impl InstanceResolver<'_, '_, '_> {
    /// Whether `attribute` is for the name of such a resource: `virtual_network_name`.
    fn is_named_by(&self, address: &str, attribute: &str) -> bool {
        let entry = self.joined.join.plan.entries.get(address);
        let noun = entry.and_then(|(_, entry)| entry.ty.strip_prefix("azurerm_"));
        noun.is_some() && noun == attribute.strip_suffix("_name")
    }
}

/// An unknown that the configuration might explain.
fn unclear(what: &str, location: &Location) -> Value {
    let cause = model::Unknown::new(format!("the plan does not give {what}"), location.clone());
    let help = "Check the plan beside its configuration, after `terraform init`.";
    Unknown::new(cause.with_help(help)).into()
}
