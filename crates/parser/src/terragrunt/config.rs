//! A Terragrunt file together with the files that it includes.

use std::path::{Path, PathBuf};

use akslint_eval::syntax::{Attribute, Block, Expr, File};
use akslint_eval::{Marks, Members, Memo, Text, Value};
use akslint_model::{Location, paths};
use rustc_hash::FxHashMap;

use super::session::{Session, Usage};

pub(super) struct Config<'c, 'w> {
    pub(super) session: &'c Session<'c, 'w>,
    pub(super) own: Part<'c>,
    includes: Vec<Part<'c>>,
}

/// One file of a configuration.
pub(super) struct Part<'p> {
    pub(super) directory: PathBuf,
    /// Its syntax tree, or the unknown that stands for all that it might say.
    pub(super) file: Result<&'p File, Value>,
    /// The label of its `include` block, which may be empty; `None` if it is not included.
    pub(super) label: Option<Text>,
    pub(super) merge: Merge,
    /// The marks of the path that it was included by.
    pub(super) marks: Marks,
    pub(super) locals: FxHashMap<&'p str, &'p Expr>,
    pub(super) results: Memo<Value>,
}

/// An include's `merge_strategy`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Merge {
    None,
    Shallow,
    Deep,
}

/// A configuration as one of its files sees it.
#[derive(Clone, Copy)]
pub(super) struct Scope<'s, 'w> {
    pub(super) config: &'s Config<'s, 'w>,
    pub(super) part: &'s Part<'s>,
}

impl<'p> Part<'p> {
    fn new(path: &Path, file: Result<&'p File, Value>) -> Self {
        let blocks = file.iter().flat_map(|file| file.body.blocks_of("locals"));
        let locals = blocks.flat_map(|block| &block.body.attributes);
        Self {
            directory: path.parent().unwrap_or(path).to_owned(),
            locals: locals.map(|it| (&*it.name, &it.value)).collect(),
            file,
            label: None,
            merge: Merge::Shallow,
            marks: Marks::NONE,
            results: Memo::default(),
        }
    }
}

impl<'c, 'w> Config<'c, 'w> {
    /// The configuration at `path`, which is asked for at `location`.
    pub(super) fn new(session: &'c Session<'c, 'w>, path: &Path, location: &Location) -> Self {
        let config = Self {
            session,
            own: Part::new(path, session.parsed(path, Usage::Parsed, location)),
            includes: Vec::new(),
        };
        let blocks = config.own().include_blocks().into_iter();
        let includes = blocks.map(|(label, block)| config.included(label, &block));
        let includes = includes.collect();
        Self { includes, ..config }
    }

    pub(super) fn own(&self) -> Scope<'_, 'w> {
        Scope {
            config: self,
            part: &self.own,
        }
    }

    /// The included files, in the order of their blocks.
    pub(super) fn includes(&self) -> impl DoubleEndedIterator<Item = Scope<'_, 'w>> {
        let parts = self.includes.iter();
        parts.map(|part| Scope { config: self, part })
    }

    /// `path` as seen from the including file, which is where most paths start, whoever names them.
    pub(super) fn resolve(&self, path: &str) -> PathBuf {
        paths::resolve(&self.own.directory, path)
    }

    fn included(&self, label: Text, block: &Value) -> Part<'c> {
        let location = block.location().cloned().unwrap_or_default();
        let given = member(block, "path");
        let path = given.and_then(Value::as_str).map(|it| self.resolve(it));
        let file = match (&path, given.filter(|it| it.as_unknown().is_some())) {
            (Some(path), _) => self.session.parsed(path, Usage::Included, &location),
            (None, Some(unknown)) => Err(unknown.clone()),
            (None, None) => Err(Value::unknown(
                "this `include` has no `path`",
                location.clone(),
            )),
        };
        let strategy = member(block, "merge_strategy");
        let file = file.and_then(|file| {
            let nested = file.body.blocks_of("include").next();
            match (nested, strategy.filter(|it| it.as_unknown().is_some())) {
                (Some(nested), _) => Err(Value::unknown(
                    "an included file includes another, which Terragrunt refuses",
                    nested.header.locate(&file.source),
                )),
                (None, Some(unknown)) => Err(unknown.clone()),
                (None, None) => Ok(file),
            }
        });
        Part {
            label: Some(label),
            marks: block.deep_marks(),
            merge: match strategy.and_then(Value::as_str) {
                Some("no_merge") => Merge::None,
                Some("deep") => Merge::Deep,
                _ => Merge::Shallow,
            },
            ..Part::new(path.as_deref().unwrap_or(&self.own.directory), file)
        }
    }
}

impl<'s, 'w> Scope<'s, 'w> {
    pub(super) fn session(self) -> &'s Session<'s, 'w> {
        self.config.session
    }

    /// This file and those that are merged into it, strongest first.
    pub(super) fn merged(self) -> impl DoubleEndedIterator<Item = Self> {
        let is_merged = move |it: &Self| self.part.label.is_none() && it.part.merge != Merge::None;
        std::iter::once(self).chain(self.config.includes().rev().filter(is_merged))
    }

    pub(super) fn evaluate(self, expr: &Expr) -> Value {
        match &self.part.file {
            Ok(file) => {
                let evaluator = self.session().evaluator;
                let value = evaluator.evaluate_with(&self, &file.source, expr);
                value.marked(self.part.marks)
            }
            Err(unknown) => unknown.clone(),
        }
    }

    pub(super) fn locate(self, span: akslint_eval::syntax::Span) -> Location {
        let file = self.part.file.as_ref();
        file.map_or_else(|_| Location::default(), |file| span.locate(&file.source))
    }

    pub(super) fn attribute(self, name: &str) -> Option<&'s Attribute> {
        self.part.file.as_ref().ok()?.body.attribute(name)
    }

    pub(super) fn blocks(self, kind: &'static str) -> impl Iterator<Item = &'s Block> {
        let file = self.part.file.iter();
        file.flat_map(move |file| file.body.blocks_of(kind))
    }

    /// The attributes of `block`, as an object.
    pub(super) fn block_value(self, block: &Block) -> Value {
        let attributes = block.body.attributes.iter();
        let members = attributes.map(|it| (it.name.clone(), self.evaluate(&it.value)));
        Value::object(members.collect()).written_at(self.locate(block.header))
    }

    /// The strongest `terraform.source`, and its attribute.
    pub(super) fn source(self) -> Option<(Value, Location)> {
        self.merged().find_map(|scope| {
            let mut blocks = scope.blocks("terraform");
            let source = blocks.find_map(|block| block.body.attribute("source"))?;
            let value = scope.evaluate(&source.value);
            (!value.is_null()).then(|| (value, scope.locate(source.span)))
        })
    }

    /// The strongest `remote_state`, which may be a block or an attribute.
    pub(super) fn remote_state(self) -> Option<Value> {
        self.merged().find_map(|scope| {
            let attribute = || Some(scope.evaluate(&scope.attribute("remote_state")?.value));
            let block = scope.blocks("remote_state").next();
            block.map(|it| scope.block_value(it)).or_else(attribute)
        })
    }

    /// The `generate` blocks by name, which may also be given as one attribute.
    pub(super) fn generate(self) -> Members {
        let mut all = Members::new();
        for scope in self.merged().rev() {
            let given = scope.attribute("generate");
            let given = given.map(|it| scope.evaluate(&it.value));
            all.extend(
                given
                    .iter()
                    .filter_map(Value::as_mapping)
                    .flatten()
                    .map(cloned),
            );
            let blocks = scope.blocks("generate");
            all.extend(blocks.map(|block| (label(block), scope.block_value(block))));
        }
        all
    }

    /// Each `include` with its label. JSON holds them in an attribute, with or without labels.
    fn include_blocks(self) -> Vec<(Text, Value)> {
        let blocks = self.blocks("include");
        let mut all: Vec<_> = blocks.map(|it| (label(it), self.block_value(it))).collect();
        let Some(given) = self.attribute("include") else {
            return all;
        };
        let given = self.evaluate(&given.value);
        for group in given.as_sequence().unwrap_or(std::slice::from_ref(&given)) {
            match group.as_mapping().filter(|it| !it.contains_key("path")) {
                Some(labelled) => all.extend(labelled.iter().map(cloned)),
                None => all.push((Text::default(), group.clone())),
            }
        }
        all.sort_by_key(|(_, block)| block.location().map(|it| it.range().start));
        all
    }
}

/// A block's label, or the empty string.
pub(super) fn label(block: &Block) -> Text {
    block.labels.first().cloned().unwrap_or_default()
}

/// The member of `object` called `name`, unless it is null.
pub(super) fn member<'v>(object: &'v Value, name: &str) -> Option<&'v Value> {
    object.as_mapping()?.get(name).filter(|it| !it.is_null())
}

fn cloned((name, value): (&Text, &Value)) -> (Text, Value) {
    (name.clone(), value.clone())
}
