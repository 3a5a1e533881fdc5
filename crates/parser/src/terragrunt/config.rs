//! A Terragrunt file together with the files that it includes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use akslint_eval::syntax::{Attribute, Block, Body, Expr, File};
use akslint_eval::{Marks, Members, Memo, Text, Value};
use akslint_model::sort::StableSort;
use akslint_model::{Location, SourceFile, paths};
use rustc_hash::FxHashMap;

use super::context::{FileUse, UNIT_FILES, UnitContext};

/// The file in which a stack writes a unit's `autoinclude` block.
const AUTOINCLUDE_FILE: &str = "terragrunt.autoinclude.hcl";

/// A `terragrunt.hcl`, or a file that it reads, with its includes resolved.
pub(super) struct Config<'c, 'w> {
    pub(super) context: &'c UnitContext<'c, 'w>,
    pub(super) own: ConfigFile<'c>,
    includes: Vec<ConfigFile<'c>>,
    /// The `autoinclude` of a unit. It overrides the unit's own file.
    autoinclude: Option<ConfigFile<'c>>,
}

/// The top level of a file, or the inside of a block.
#[derive(Clone, Copy)]
pub(super) struct Contents<'p> {
    pub(super) source: &'p Arc<SourceFile>,
    pub(super) body: &'p Body,
}

/// A block of a stack file, with all that its expressions can refer to.
#[derive(Clone)]
pub(super) struct StackBlock<'p> {
    pub(super) contents: Contents<'p>,
    /// The folder of the stack.
    pub(super) directory: PathBuf,
    /// The values of `local`, `values`, `unit`, `stack`, `each` and `count`.
    pub(super) names: Members,
}

/// One file of a configuration.
pub(super) struct ConfigFile<'p> {
    pub(super) directory: PathBuf,
    /// Its syntax tree. If it cannot be read, the unknown that every lookup in it returns.
    pub(super) file: Result<Contents<'p>, Value>,
    /// Set if it is a [`StackBlock`]: the values that take the place of its locals.
    pub(super) stack_names: Option<&'p Members>,
    /// The label of its `include` block, which may be empty; `None` if it is not included.
    pub(super) label: Option<Text>,
    pub(super) merge: MergeStrategy,
    /// The marks of the `include` block. They are added to every value of the file.
    pub(super) marks: Marks,
    pub(super) locals: FxHashMap<&'p str, &'p Expr>,
    /// The locals and other members that have been evaluated.
    pub(super) results: Memo<Value>,
}

/// An include's `merge_strategy`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MergeStrategy {
    None,
    Shallow,
    Deep,
}

/// The scope in which the expressions of one file of a [`Config`] are evaluated.
#[derive(Clone, Copy)]
pub(super) struct FileScope<'s, 'w> {
    pub(super) config: &'s Config<'s, 'w>,
    pub(super) config_file: &'s ConfigFile<'s>,
}

impl<'p> Contents<'p> {
    pub(super) fn of(file: &'p File) -> Self {
        let File { source, body, .. } = file;
        Self { source, body }
    }
}

impl<'p> StackBlock<'p> {
    /// The nested `block`, whose expressions can refer to the same.
    pub(super) fn nested(&self, block: &'p Block) -> Self {
        let mut nested = self.clone();
        nested.contents.body = &block.body;
        nested
    }

    /// The value of the attribute `name` and the attribute's location, unless it is missing or null.
    pub(super) fn get(
        &self,
        context: &UnitContext<'_, '_>,
        name: &str,
    ) -> Option<(Value, Location)> {
        let attribute = self.contents.body.attribute(name)?;
        let config = Config::alone(context, ConfigFile::in_stack(self));
        let value = config.own().evaluate(&attribute.value);
        (!value.is_null()).then(|| (value, attribute.span.locate(self.contents.source)))
    }
}

impl<'p> ConfigFile<'p> {
    fn new(path: &Path, file: Result<&'p File, Value>) -> Self {
        Self::of(path.parent().unwrap_or(path), file.map(Contents::of))
    }

    fn in_stack(block: &'p StackBlock<'p>) -> Self {
        Self {
            stack_names: Some(&block.names),
            ..Self::of(&block.directory, Ok(block.contents))
        }
    }

    fn of(directory: &Path, file: Result<Contents<'p>, Value>) -> Self {
        let blocks = file.iter().flat_map(|file| file.body.blocks_of("locals"));
        let locals = blocks.flat_map(|block| &block.body.attributes);
        Self {
            directory: directory.to_owned(),
            locals: locals.map(|local| (&*local.name, &local.value)).collect(),
            file,
            stack_names: None,
            label: None,
            merge: MergeStrategy::Shallow,
            marks: Marks::NONE,
            results: Memo::default(),
        }
    }
}

impl<'c, 'w> Config<'c, 'w> {
    /// Loads the configuration at `path`. If that fails, the unknown points at `location`.
    pub(super) fn new(context: &'c UnitContext<'c, 'w>, path: &Path, location: &Location) -> Self {
        let is_unit = UNIT_FILES.iter().any(|name| path.ends_with(name));
        let folder = path.parent().filter(|_| is_unit);
        let generated = folder.and_then(|folder| context.stacks.unit(folder));
        let file = match generated.and_then(|unit| unit.unread.as_ref()) {
            Some(unread) => Err(akslint_eval::Unknown::new(unread.cause.clone()).into()),
            None => context.parsed(path, FileUse::Parsed, location),
        };
        let config = Self::alone(context, ConfigFile::new(path, file));
        let blocks = config.own().include_blocks().into_iter();
        let includes = blocks.map(|(label, block)| config.included(label, &block));
        let includes = includes.collect();
        let in_stack = generated.and_then(|unit| unit.autoinclude.as_ref());
        let autoinclude = in_stack.map(ConfigFile::in_stack).or_else(|| {
            let path = folder?.join(AUTOINCLUDE_FILE);
            let mut entries = context.repository.listing(folder?).ok()?.iter();
            entries.find(|entry| entry.name == AUTOINCLUDE_FILE)?;
            Some(ConfigFile::new(
                &path,
                context.parsed(&path, FileUse::Parsed, location),
            ))
        });
        Self {
            includes,
            autoinclude,
            ..config
        }
    }

    fn alone(context: &'c UnitContext<'c, 'w>, own: ConfigFile<'c>) -> Self {
        Self {
            context,
            own,
            includes: Vec::new(),
            autoinclude: None,
        }
    }

    pub(super) fn own(&self) -> FileScope<'_, 'w> {
        FileScope {
            config: self,
            config_file: &self.own,
        }
    }

    /// The included files, in the order of their blocks.
    pub(super) fn includes(&self) -> impl DoubleEndedIterator<Item = FileScope<'_, 'w>> {
        let parts = self.includes.iter();
        parts.map(|config_file| FileScope {
            config: self,
            config_file,
        })
    }

    fn included(&self, label: Text, block: &Value) -> ConfigFile<'c> {
        let location = block.location().cloned().unwrap_or_default();
        let given = member(block, "path");
        let path = given
            .and_then(Value::as_str)
            .map(|path| self.own().resolve(path));
        let file = match (&path, given.filter(|path| path.as_unknown().is_some())) {
            (Some(path), _) => self.context.parsed(path, FileUse::Included, &location),
            (None, Some(unknown)) => Err(unknown.clone()),
            (None, None) => Err(Value::unknown(
                "this `include` has no `path`",
                location.clone(),
            )),
        };
        let strategy = member(block, "merge_strategy");
        let file = file.and_then(|file| {
            let nested = file.body.blocks_of("include").next();
            match (
                nested,
                strategy.filter(|strategy| strategy.as_unknown().is_some()),
            ) {
                (Some(nested), _) => Err(Value::unknown(
                    "an included file includes another, which Terragrunt refuses",
                    nested.header.locate(&file.source),
                )),
                (None, Some(unknown)) => Err(unknown.clone()),
                (None, None) => Ok(file),
            }
        });
        ConfigFile {
            label: Some(label),
            marks: block.deep_marks(),
            merge: match strategy.and_then(Value::as_str) {
                Some("no_merge") => MergeStrategy::None,
                Some("deep") => MergeStrategy::Deep,
                _ => MergeStrategy::Shallow,
            },
            ..ConfigFile::new(path.as_deref().unwrap_or(&self.own.directory), file)
        }
    }
}

impl<'s, 'w> FileScope<'s, 'w> {
    pub(super) fn context(self) -> &'s UnitContext<'s, 'w> {
        self.config.context
    }

    /// The folder that Terragrunt's functions take for the current one. For an included file it is
    /// that of the including file.
    pub(super) fn here(self) -> &'s Path {
        match self.config_file.stack_names {
            Some(_) => &self.config_file.directory,
            None => &self.config.own.directory,
        }
    }

    pub(super) fn resolve(self, path: &str) -> PathBuf {
        paths::resolve(self.here(), path)
    }

    fn is_own(self) -> bool {
        std::ptr::eq(self.config_file, &raw const self.config.own)
    }

    /// This file and all that are merged with it. Earlier ones override later ones.
    pub(super) fn merged(self) -> impl DoubleEndedIterator<Item = Self> {
        let autoinclude = self.config.autoinclude.as_ref().filter(|_| self.is_own());
        let autoinclude = autoinclude.map(|config_file| Self {
            config_file,
            ..self
        });
        autoinclude.into_iter().chain(self.with_includes())
    }

    /// As [`Self::merged`], without the `autoinclude`.
    pub(super) fn with_includes(self) -> impl DoubleEndedIterator<Item = Self> {
        let is_merged = move |included: &Self| {
            self.is_own() && included.config_file.merge != MergeStrategy::None
        };
        std::iter::once(self).chain(self.config.includes().rev().filter(is_merged))
    }

    pub(super) fn evaluate(self, expr: &Expr) -> Value {
        match &self.config_file.file {
            Ok(file) => {
                let evaluator = self.context().evaluator;
                let value = evaluator.evaluate_with(&self, file.source, expr);
                value.marked(self.config_file.marks)
            }
            Err(unknown) => unknown.clone(),
        }
    }

    pub(super) fn locate(self, span: akslint_eval::syntax::Span) -> Location {
        let file = self.config_file.file.as_ref();
        file.map_or_else(|_| Location::default(), |file| span.locate(file.source))
    }

    pub(super) fn attribute(self, name: &str) -> Option<&'s Attribute> {
        self.config_file.file.as_ref().ok()?.body.attribute(name)
    }

    pub(super) fn blocks(self, kind: &'static str) -> impl Iterator<Item = &'s Block> {
        let file = self.config_file.file.iter();
        file.flat_map(move |file| file.body.blocks_of(kind))
    }

    /// The attributes of `block`, as an object.
    pub(super) fn block_value(self, block: &Block) -> Value {
        let attributes = block.body.attributes.iter();
        let members =
            attributes.map(|attribute| (attribute.name.clone(), self.evaluate(&attribute.value)));
        Value::object(members.collect()).written_at(self.locate(block.header))
    }

    /// The `terraform.source` that wins the merge, and the location of its attribute.
    pub(super) fn source(self) -> Option<(Value, Location)> {
        self.merged().find_map(|scope| {
            let mut blocks = scope.blocks("terraform");
            let source = blocks.find_map(|block| block.body.attribute("source"))?;
            let value = scope.evaluate(&source.value);
            (!value.is_null()).then(|| (value, scope.locate(source.span)))
        })
    }

    /// The `remote_state` that wins the merge. It may be a block or an attribute.
    pub(super) fn remote_state(self) -> Option<Value> {
        self.merged().find_map(|scope| {
            let attribute = || Some(scope.evaluate(&scope.attribute("remote_state")?.value));
            let block = scope.blocks("remote_state").next();
            block
                .map(|block| scope.block_value(block))
                .or_else(attribute)
        })
    }

    /// The `generate` blocks by name, which may also be given as one attribute.
    pub(super) fn generate(self) -> Members {
        let mut all = Members::new();
        for scope in self.merged().rev() {
            let given = scope.attribute("generate");
            let given = given.map(|attribute| scope.evaluate(&attribute.value));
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
        let mut all: Vec<_> = blocks
            .map(|block| (label(block), self.block_value(block)))
            .collect();
        let Some(given) = self.attribute("include") else {
            return all;
        };
        let given = self.evaluate(&given.value);
        for group in given.as_sequence().unwrap_or(std::slice::from_ref(&given)) {
            match group
                .as_mapping()
                .filter(|members| !members.contains_key("path"))
            {
                Some(labelled) => all.extend(labelled.iter().map(cloned)),
                None => all.push((Text::default(), group.clone())),
            }
        }
        all.stable_sort_by_key(|(_, block)| {
            block.location().map(|location| location.range().start)
        });
        all
    }
}

/// A block's label, or the empty string.
pub(super) fn label(block: &Block) -> Text {
    block.labels.first().cloned().unwrap_or_default()
}

/// The member of `object` called `name`, unless it is null.
pub(super) fn member<'v>(object: &'v Value, name: &str) -> Option<&'v Value> {
    object
        .as_mapping()?
        .get(name)
        .filter(|value| !value.is_null())
}

fn cloned((name, value): (&Text, &Value)) -> (Text, Value) {
    (name.clone(), value.clone())
}
