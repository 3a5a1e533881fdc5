//! The declarations of one module, indexed by name, with override files layered on top.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use akslint_model::Location;
use rustc_hash::FxHashMap;

use crate::syntax::{Attribute, Block, ExprKind, File};
use crate::{Text, Type};

/// The parsed Terraform files of one folder. Every call and every run that uses the folder shares
/// one `Module`.
///
/// The component files of a Terraform Stack make a module too, whose calls are its `component` and
/// `stack` blocks.
#[derive(Debug)]
pub struct Module {
    directory: PathBuf,
    files: Vec<Arc<File>>,
    is_complete: bool,
    variables: Declarations,
    outputs: Declarations,
    resources: Declarations,
    calls: Declarations,
    /// The `provider` blocks of a Terraform Stack. Unlike a module's, they are values.
    providers: Declarations,
    locals: FxHashMap<Text, (BlockRef, usize)>,
    duplicates: Vec<Declaration>,
}

impl Module {
    /// Indexes `files`, which must be sorted by name. Pass `is_complete = false` if another file of
    /// the folder failed to parse.
    pub fn new(directory: PathBuf, files: Vec<Arc<File>>, is_complete: bool) -> Self {
        let mut module = Self {
            directory,
            files: Vec::new(),
            is_complete,
            variables: Declarations::default(),
            outputs: Declarations::default(),
            resources: Declarations::default(),
            calls: Declarations::default(),
            providers: Declarations::default(),
            locals: FxHashMap::default(),
            duplicates: Vec::new(),
        };
        for overrides in [false, true] {
            for file in files.iter().filter(|file| is_override(file) == overrides) {
                for index in 0..file.body.blocks.len() {
                    let file = Arc::clone(file);
                    module.declare(BlockRef { file, index }, overrides);
                }
            }
        }
        module.files = files;
        module
    }

    fn declare(&mut self, block_ref: BlockRef, overrides: bool) {
        let block = block_ref.block();
        let (declarations, key) = match (&*block.kind, &*block.labels) {
            ("variable", [name]) => (&mut self.variables, name.clone()),
            ("output", [name]) => (&mut self.outputs, name.clone()),
            (kind @ ("module" | "component" | "stack"), [name]) => {
                (&mut self.calls, format!("{kind}.{name}").into())
            }
            ("provider", [ty, name]) => {
                (&mut self.providers, format!("provider.{ty}.{name}").into())
            }
            ("resource", [ty, name]) => (&mut self.resources, format!("{ty}.{name}").into()),
            ("data", [ty, name]) => (&mut self.resources, format!("data.{ty}.{name}").into()),
            ("locals", []) => {
                for (index, local) in block.body.attributes.iter().enumerate() {
                    if overrides || !self.locals.contains_key(&local.name) {
                        self.locals
                            .insert(local.name.clone(), (block_ref.clone(), index));
                    }
                }
                return;
            }
            _ => return,
        };
        match declarations.by_key.get(&key) {
            Some(&index) if overrides => declarations.list[index].overrides.push(block_ref),
            Some(_) => self.duplicates.push(Declaration::new(key, block_ref)),
            None => {
                let index = declarations.list.len();
                declarations.by_key.insert(key.clone(), index);
                declarations.list.push(Declaration::new(key, block_ref));
            }
        }
    }

    /// Its folder.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// The files that parsed.
    pub fn files(&self) -> &[Arc<File>] {
        &self.files
    }

    /// Whether every file of the folder parsed. If not, a name that seems undeclared may be
    /// declared in the file that failed.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Its input variables.
    pub fn variables(&self) -> &[Declaration] {
        &self.variables.list
    }

    /// The input variable called `name`.
    pub fn variable(&self, name: &str) -> Option<&Declaration> {
        self.variables.get(name)
    }

    /// Its resources and data sources.
    pub fn resources(&self) -> &[Declaration] {
        &self.resources.list
    }

    /// Its module calls.
    pub fn calls(&self) -> &[Declaration] {
        &self.calls.list
    }

    /// Duplicate declarations, such as a second `variable "x"`. Terraform rejects them; the
    /// evaluator uses only the first.
    pub fn duplicates(&self) -> &[Declaration] {
        &self.duplicates
    }

    pub(crate) fn outputs(&self) -> &[Declaration] {
        &self.outputs.list
    }

    pub(crate) fn output(&self, name: &str) -> Option<&Declaration> {
        self.outputs.get(name)
    }

    /// The resource, data source or module call at `address`, such as `data.http.x` or
    /// `module.network`.
    pub fn by_address(&self, address: &str) -> Option<&Declaration> {
        self.resources
            .get(address)
            .or_else(|| self.calls.get(address))
            .or_else(|| self.providers.get(address))
    }

    pub(crate) fn local(&self, name: &str) -> Option<(&File, &Attribute)> {
        let (block_ref, index) = self.locals.get(name)?;
        Some((&block_ref.file, &block_ref.block().body.attributes[*index]))
    }
}

/// Whether `file` is an override file, such as `override.tf` or `dev_override.tf.json`.
fn is_override(file: &File) -> bool {
    let name = file.source.path().rsplit('/').next().unwrap_or_default();
    let name = name.strip_suffix(".json").unwrap_or(name);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem == "override" || stem.ends_with("_override")
}

#[derive(Debug, Default)]
struct Declarations {
    list: Vec<Declaration>,
    by_key: FxHashMap<Text, usize>,
}

impl Declarations {
    fn get(&self, key: &str) -> Option<&Declaration> {
        self.by_key.get(key).map(|&index| &self.list[index])
    }
}

#[derive(Clone, Debug)]
struct BlockRef {
    file: Arc<File>,
    index: usize,
}

impl BlockRef {
    fn block(&self) -> &Block {
        &self.file.body.blocks[self.index]
    }
}

/// A top-level block, together with the blocks in override files that amend it.
#[derive(Debug)]
pub struct Declaration {
    key: Text,
    base: BlockRef,
    overrides: Vec<BlockRef>,
    /// For a variable, its parsed `type`. It is cached here because it is the same in every run.
    pub(crate) constraint: OnceLock<Type>,
}

impl Declaration {
    fn new(key: Text, base: BlockRef) -> Self {
        Self {
            key,
            base,
            overrides: Vec::new(),
            constraint: OnceLock::new(),
        }
    }

    /// A variable's or output's name, or else the address within the module: `module.aks`.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The kind of block, such as `resource`, `module` or `variable`.
    pub fn keyword(&self) -> &str {
        &self.base.block().kind
    }

    /// Whether it calls a module, or is a stack's `component` or `stack` block.
    pub fn is_call(&self) -> bool {
        self.keyword() == "module" || self.is_stack_call()
    }

    /// Whether it is a `component` or `stack` block, which has all its inputs in `inputs`.
    pub fn is_stack_call(&self) -> bool {
        matches!(self.keyword(), "component" | "stack")
    }

    /// The first label: a resource's type, or the name of anything else.
    pub fn label(&self) -> &str {
        self.base.block().labels.first().map_or("", |label| label)
    }

    /// The location of the block's keyword and labels.
    pub fn header(&self) -> Location {
        self.base.block().header.locate(&self.base.file.source)
    }

    /// The attribute called `name`, from the last file that sets it.
    pub fn attribute(&self, name: &str) -> Option<(&File, &Attribute)> {
        self.layers()
            .find_map(|(file, block)| Some((file, block.body.attribute(name)?)))
    }

    /// The attributes of a `module` block that set variables of its module.
    pub fn inputs(&self) -> impl Iterator<Item = (&File, &Attribute)> {
        const META_ARGUMENTS: [&str; 6] = [
            "count",
            "depends_on",
            "for_each",
            "providers",
            "source",
            "version",
        ];
        let attributes = self.layers().flat_map(|(file, block)| {
            block
                .body
                .attributes
                .iter()
                .map(move |attribute| (file, attribute))
        });
        attributes.filter(|(_, attribute)| !META_ARGUMENTS.contains(&&*attribute.name))
    }

    /// OpenTofu's `enabled`, from the `lifecycle` block. OpenTofu ignores it in override files.
    pub(crate) fn enabled(&self) -> Option<(&File, &Attribute)> {
        let mut blocks = self.base.block().body.blocks_of("lifecycle");
        let enabled = blocks.find_map(|block| block.body.attribute("enabled"))?;
        Some((&self.base.file, enabled))
    }

    /// The value of the attribute `name`, if it is a string literal with no interpolation.
    pub fn literal(&self, name: &str) -> Option<&str> {
        match &self.attribute(name)?.1.value.kind {
            ExprKind::String(text) => Some(text),
            _ => None,
        }
    }

    /// The value of the attribute `name`, if it is a literal `true` or `false`, quoted or not.
    pub fn bool_literal(&self, name: &str) -> Option<bool> {
        match &self.attribute(name)?.1.value.kind {
            ExprKind::Bool(flag) => Some(*flag),
            ExprKind::String(text) => text.parse().ok(),
            _ => None,
        }
    }

    /// The overriding blocks, last first, and then the original block. The first one that sets an
    /// attribute wins.
    pub fn layers(&self) -> impl Iterator<Item = (&File, &Block)> {
        let block_refs = self.overrides.iter().rev().chain([&self.base]);
        block_refs.map(|block_ref| (&*block_ref.file, block_ref.block()))
    }
}
