//! `replace_triggered_by`: its entries, and the values whose change fires them.

use std::collections::BTreeSet;
use std::sync::Arc;

use akslint_eval::syntax::{Expr, ExprKind, Step};
use akslint_eval::{Declaration, InstanceId, Module};
use akslint_model::{Address, Argument, Origin, Setting, Trigger, TriggerValue, Value};

use super::{attribute_path, declared, setting};
use crate::options::Watched;
use crate::providers::remote_callers::relocate;
use crate::providers::{Reader, arguments};
use crate::relevance::resource_types;

/// The entries of the resource instance `id`.
pub(in crate::providers) fn triggers(reader: &Reader<'_>, id: InstanceId) -> Vec<Trigger> {
    let instance = reader.evaluator.instance(id);
    let module = Address::new(reader.evaluator.instance(instance.owner()).address());
    let own_key = Address::new(instance.address())
        .split_last()
        .map_or("", |(_, last)| last.key);
    let caller = reader.callers.of(&reader.evaluator, id);
    let Some((file, list)) = instance
        .declaration()
        .and_then(|block| setting(block, "replace_triggered_by"))
    else {
        return Vec::new();
    };
    let trigger = |entry| {
        let Watched { block, attribute } = watched(entry)?;
        let mut origin = Origin::at(entry.span.locate(&file.source));
        relocate(
            &mut origin,
            &entry.span.locate(&file.source),
            caller.as_deref(),
        );
        Some(Trigger {
            resource: module.join(format_args!("{block}{}", key(entry, own_key))),
            attribute,
            location: origin.location,
        })
    };
    entries(list).iter().filter_map(trigger).collect()
}

/// The values that the triggers of `module`, and those in `others`, watch in its instance `id`.
pub(super) fn values<'w>(
    reader: &Reader<'w>,
    id: InstanceId,
    module: &'w Module,
    others: &BTreeSet<Watched>,
) -> Vec<TriggerValue> {
    let blocks = module
        .resources()
        .iter()
        .filter(|block| resource_types::is_read(block));
    let lists = blocks.filter_map(|block| setting(block, "replace_triggered_by"));
    let mut all: BTreeSet<_> = lists
        .flat_map(|(_, list)| entries(list))
        .filter_map(watched)
        .collect();
    if all.is_empty() && !module.resources().iter().any(resource_types::is_read) {
        return Vec::new();
    }
    all.extend(others.iter().cloned());
    let mut values = Vec::new();
    for Watched { block, attribute } in all {
        let Some(block) = module.by_address(&block) else {
            continue;
        };
        for &instance in &reader.evaluator.expand(id, block).instances {
            values.push(TriggerValue {
                resource: reader.resource(instance),
                value: value(reader, block, instance, &attribute),
                attribute: attribute.clone(),
            });
        }
    }
    values
}

/// The value that changes when `attribute` of `instance` does.
fn value(
    reader: &Reader<'_>,
    block: &Declaration,
    instance: InstanceId,
    attribute: &str,
) -> Argument {
    let (name, rest) = attribute.split_once('.').unwrap_or((attribute, ""));
    let lifecycle = declared(block);
    let ignored: Vec<_> = lifecycle.ignored.iter().map(String::as_str).collect();
    if lifecycle.ignores(attribute) {
        return Setting::Unset;
    }
    let all = arguments::of_block(reader, instance, &ignored);
    let header = reader.resource(instance).location;
    let name = match (block.label(), name) {
        ("terraform_data", "id") => "triggers_replace",
        ("terraform_data", "output") => "input",
        // Any change replaces these, and so changes all their attributes.
        (ty, _) if ty == "null_resource" || ty.starts_with("random_") => "",
        _ => name,
    };
    let start = match all.get(name) {
        _ if name.is_empty() => {
            return Setting::Known(Value::Object(all), Arc::new(Origin::at(header)));
        }
        Setting::Unset if block.label() != "terraform_data" => {
            let computed = reader.evaluator.member(instance, name);
            return arguments::of_value(reader, None, &header, &computed);
        }
        given => given,
    };
    Address::new(rest)
        .steps()
        .fold(start, |outer, step| member(outer, step.name))
        .clone()
}

/// The member `name` of an object, or of the only block in a list. An unknown stays as it is.
fn member<'a>(outer: &'a Argument, name: &str) -> &'a Argument {
    match outer.value() {
        Some(Value::Object(members)) => members.get(name),
        Some(Value::List(blocks)) if blocks.len() == 1 => member(&blocks[0], name),
        _ => outer,
    }
}

fn entries(list: &Expr) -> &[Expr] {
    match &list.kind {
        ExprKind::Tuple(entries) => entries,
        _ => &[],
    }
}

fn watched(entry: &Expr) -> Option<Watched> {
    let ExprKind::Traversal(start, steps) = &entry.kind else {
        return None;
    };
    let [Step::Attribute(name), rest @ ..] = &**steps else {
        return None;
    };
    let rest = rest
        .iter()
        .skip(usize::from(matches!(rest, [Step::Index(_), ..])));
    Some(Watched {
        block: format!("{}.{name}", attribute_path(start)?),
        attribute: rest
            .filter_map(super::name_of)
            .collect::<Vec<_>>()
            .join("."),
    })
}

/// The key of the instance that `entry` names. Besides a literal, Terraform allows only `each.key`
/// and `count.index`, which give the resource's `own` key.
fn key(entry: &Expr, own: &str) -> String {
    let ExprKind::Traversal(_, steps) = &entry.kind else {
        return String::new();
    };
    match steps.get(1) {
        Some(Step::Index(key)) => match &key.kind {
            ExprKind::Number(index) => format!("[{index}]"),
            ExprKind::String(name) => format!("[{name:?}]"),
            _ => own.to_owned(),
        },
        _ => String::new(),
    }
}
