//! Reads one stack file into its `unit` and `stack` blocks.

use std::path::{Path, PathBuf};

use akslint_eval::syntax::Block;
use akslint_eval::{Kind, Marks, Members, Text, Value};
use akslint_model::{Location, paths};
use rustc_hash::FxHashSet;

use super::GENERATED_FOLDER;
use crate::fs::Repository;
use crate::terragrunt::config::{Config, Contents, StackBlock, label};
use crate::terragrunt::context::{FileUse, UnitContext};
use crate::terragrunt::presence::Presence;
use crate::terragrunt::references::is_bool;

const KINDS: [&str; 2] = ["unit", "stack"];

/// The evaluation steps that one [`Entry`] counts as. It allows a stack 10,000 of them.
const ENTRY_STEPS: usize = 1_000;

/// A `unit` or `stack` block, or one instance of a block with an `expansion`.
pub(super) struct Entry<'s> {
    pub(super) is_stack: bool,
    pub(super) name: Text,
    pub(super) header: Location,
    pub(super) block: StackBlock<'s>,
    pub(super) presence: Presence,
    /// Its `for_each` or `count`, if that depends on the default of `get_env`.
    pub(super) assumed: Option<Location>,
}

/// The entries of the stack file at `path`, or the unknown for a file that cannot be read. The
/// blocks of `autoinclude` replace those of the same name.
pub(super) fn entries<'s>(
    repository: &'s Repository<'s>,
    context: &UnitContext<'_, '_>,
    path: &Path,
    autoinclude: Option<&StackBlock<'s>>,
) -> Result<Vec<Entry<'s>>, Value> {
    let whole = repository.whole_file(path);
    // The blocks outlive `context`, so they are borrowed from the repository.
    let load = |path: &Path, location: &Location| {
        context.parsed(path, FileUse::Parsed, location)?;
        let file = context
            .file(path)
            .ok()
            .and_then(|file| repository.parsed(file).ok());
        file.map(|file| Contents::of(file)).ok_or_else(Value::null)
    };
    let own = StackBlock {
        contents: load(path, &whole)?,
        directory: context.folder.to_owned(),
        names: names(&Config::new(context, path, &whole), &whole),
    };
    let mut files = vec![own.clone()];
    for include in own.contents.body.blocks_of("include") {
        let header = include.header.locate(own.contents.source);
        let path = own
            .nested(include)
            .get(context, "path")
            .map(|(path, _)| path);
        let Some(path) = path.as_ref().and_then(Value::as_str) else {
            return Err(Value::unknown(
                "the `path` of this `include` is not known",
                header,
            ));
        };
        let contents = load(&paths::resolve(context.folder, path), &header)?;
        files.push(StackBlock {
            contents,
            ..own.clone()
        });
    }

    let key = |block: &Block| (block.kind.clone(), label(block));
    let injected = || autoinclude.into_iter().flat_map(declared);
    let replaced: FxHashSet<_> = injected().map(|(block, _)| key(block)).collect();
    let mut blocks: Vec<_> = files.iter().flat_map(declared).collect();
    blocks.retain(|(block, _)| !replaced.contains(&key(block)));
    let own_count = blocks.len();
    blocks.extend(injected());
    let siblings = KINDS.map(|kind| (Text::from(kind), paths_by_name(context, &blocks, kind)));
    for (_, scope) in &mut blocks[..own_count] {
        scope.names.extend(siblings.clone());
    }
    Ok(blocks
        .iter()
        .flat_map(|(block, scope)| expand(context, block, scope))
        .collect())
}

/// The folder that `block` generates, in the stack of `context`. `None` if its `path` is unknown or
/// leads out of the stack, which Terragrunt refuses.
pub(super) fn folder_of(context: &UnitContext<'_, '_>, block: &StackBlock<'_>) -> Option<PathBuf> {
    let top = if is_set(context, block, "no_dot_terragrunt_stack") {
        context.folder.to_owned()
    } else {
        context.folder.join(GENERATED_FOLDER)
    };
    let (path, _) = block.get(context, "path")?;
    Some(paths::resolve(&top, path.as_str()?)).filter(|folder| folder.starts_with(&top))
}

pub(super) fn is_set(context: &UnitContext<'_, '_>, block: &StackBlock<'_>, flag: &str) -> bool {
    block
        .get(context, flag)
        .is_some_and(|(value, _)| is_bool(&value, true))
}

/// `local` and, if the stack has any, `values`.
fn names(config: &Config<'_, '_>, whole: &Location) -> Members {
    let locals = config
        .own()
        .section("locals", &[], whole)
        .map(|(locals, _)| locals);
    let names = [
        ("local", locals),
        ("values", config.own().stack_values(whole)),
    ];
    let names = names.into_iter();
    names
        .filter_map(|(name, value)| Some((name.into(), value.ok()?)))
        .collect()
}

/// The `unit` and `stack` blocks in `outer`.
fn declared<'s>(outer: &StackBlock<'s>) -> impl Iterator<Item = (&'s Block, StackBlock<'s>)> {
    let blocks = outer.contents.body.blocks.iter();
    let blocks = blocks.filter(|block| KINDS.contains(&&*block.kind));
    blocks.map(|block| (block, outer.nested(block)))
}

/// The value of `unit` or `stack`, as in `unit.network.path`.
fn paths_by_name(
    context: &UnitContext<'_, '_>,
    blocks: &[(&Block, StackBlock<'_>)],
    kind: &str,
) -> Value {
    let blocks = blocks.iter().filter(|(block, _)| &*block.kind == kind);
    let members = blocks.map(|(block, scope)| {
        let header = block.header.locate(scope.contents.source);
        let path = match folder_of(context, scope) {
            Some(folder) => Value::from(paths::with_slashes(&folder)).computed_at(header, []),
            None => Value::unknown("the `path` of this block is not known", header),
        };
        (label(block), Value::object([("path".into(), path)].into()))
    });
    Value::object(members.collect())
}

/// The instances of `block`. If it has none, there is one that is absent, so that its source is
/// still seen to be a source.
fn expand<'s>(
    context: &UnitContext<'_, '_>,
    block: &'s Block,
    scope: &StackBlock<'s>,
) -> Vec<Entry<'s>> {
    let expansion = block
        .body
        .blocks_of("expansion")
        .next()
        .map(|it| scope.nested(it));
    let mut repeaters = [("for_each", "each"), ("count", "count")].into_iter();
    let repeated = repeaters
        .find_map(|(argument, name)| Some((name, expansion.as_ref()?.get(context, argument)?)));
    let entry = |binding: Option<(&str, Value)>, presence: Presence| {
        context.evaluator.spend(ENTRY_STEPS).ok();
        let mut scope = scope.clone();
        scope
            .names
            .extend(binding.map(|(name, value)| (name.into(), value)));
        let enabled = scope.get(context, "enabled");
        let enabled = enabled.map(|(flag, location)| Presence::unless(&flag, false, &location));
        let assumed = repeated
            .as_ref()
            .filter(|(_, (given, _))| given.marks().has(Marks::ENVIRONMENT));
        Entry {
            is_stack: &*block.kind == "stack",
            name: label(block),
            header: block.header.locate(scope.contents.source),
            block: scope,
            presence: presence.and(enabled.unwrap_or_default()),
            assumed: assumed.map(|(_, (_, location))| location.clone()),
        }
    };
    let Some((name, (given, location))) = &repeated else {
        return vec![entry(None, Presence::Present)];
    };
    let Some(bindings) = bindings(given) else {
        let unknown = match given.as_unknown() {
            Some(_) => given.clone(),
            None => Value::unknown("this is no map, set or whole number", location.clone()),
        };
        let presence = Presence::unless(&unknown, false, location);
        return vec![entry(Some((name, unknown)), presence)];
    };
    let within_limits = bindings.take_while(|_| context.evaluator.spend(0).is_ok());
    let mut entries: Vec<_> = within_limits
        .map(|value| entry(Some((name, value)), Presence::Present))
        .collect();
    if entries.is_empty() {
        let off = Value::from(false).marked(given.marks());
        entries.push(entry(None, Presence::unless(&off, false, location)));
    }
    entries
}

/// The value of `each` or `count` in each instance, for the `for_each` or `count` that is `given`.
fn bindings(given: &Value) -> Option<Box<dyn Iterator<Item = Value> + '_>> {
    let each = |key: Value, value: &Value| {
        let members = [
            ("key".into(), key),
            ("value".into(), value.clone().taken_from(given)),
        ];
        Value::object(members.into())
    };
    if let Kind::Number(count) = given.kind() {
        let count = usize::try_from(count.to_i64()?).ok()?;
        let index = |index| Value::from(akslint_eval::Number::from_count(index)).taken_from(given);
        let counts = (0..count).map(move |at| Value::object([("index".into(), index(at))].into()));
        return Some(Box::new(counts));
    }
    if let Some(members) = given.as_mapping() {
        let key = |key: &Text| Value::from(key.clone()).taken_from(given);
        return Some(Box::new(
            members
                .iter()
                .map(move |(name, value)| each(key(name), value)),
        ));
    }
    let items = given.as_sequence()?.iter();
    Some(Box::new(items.map(move |item| each(item.clone(), item))))
}
