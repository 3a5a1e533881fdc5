//! Parses a crate's modules, without their `#[cfg(test)]` items.

use std::fs;
use std::path::Path;

use syn::{Attribute, ImplItem, Item};

/// The modules of one library or binary.
pub(super) struct Crate {
    /// The root first, and then each module before its children, in the order of the `mod` lines.
    pub(super) modules: Vec<Module>,
}

pub(super) struct Module {
    /// Its path from the crate root, such as `["text", "table"]`.
    pub(super) path: Vec<String>,
    /// Its file, as a failure names it.
    pub(super) file: String,
    /// Its items, other than its child modules.
    pub(super) items: Vec<Item>,
}

impl Crate {
    /// Reads the crate whose root is the file `root`, which lies below `workspace`.
    pub(super) fn read(workspace: &Path, root: &Path) -> Self {
        let mut reader = Reader {
            workspace,
            modules: Vec::new(),
        };
        reader.add(&[], root, root.parent().unwrap(), parse(root));
        let modules = reader.modules;
        Self { modules }
    }

    /// A crate whose root is `lib.rs` among `files`.
    pub(super) fn of(files: &[(&str, &str)]) -> Self {
        let project = crate::support::Project::with(files);
        Self::read(project.path(), &project.path().join("lib.rs"))
    }

    pub(super) fn root(&self) -> &Module {
        &self.modules[0]
    }
}

struct Reader<'a> {
    workspace: &'a Path,
    modules: Vec<Module>,
}

impl Reader<'_> {
    /// Adds the module at `path` and its children, whose files lie in `folder`.
    fn add(&mut self, path: &[String], file: &Path, folder: &Path, items: Vec<Item>) {
        let (mut own_items, mut children) = (Vec::new(), Vec::new());
        for item in items.into_iter().filter_map(without_tests) {
            match item {
                Item::Mod(child) => children.push(child),
                other => own_items.push(other),
            }
        }
        let relative = file.strip_prefix(self.workspace).unwrap_or(file);
        self.modules.push(Module {
            path: path.to_vec(),
            file: relative.display().to_string().replace('\\', "/"),
            items: own_items,
        });
        for child in children {
            let name = child.ident.to_string();
            let folder = folder.join(&name);
            let path = [path, &[name]].concat();
            if let Some((_, items)) = child.content {
                self.add(&path, file, &folder, items);
            } else {
                let beside = Some(folder.with_extension("rs")).filter(|file| file.exists());
                let file = beside.unwrap_or_else(|| folder.join("mod.rs"));
                self.add(&path, &file, &folder, parse(&file));
            }
        }
    }
}

fn parse(file: &Path) -> Vec<Item> {
    let name = file.display();
    let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{name}: {error}"));
    let parsed = syn::parse_file(&text).unwrap_or_else(|error| panic!("{name}: {error}"));
    parsed.items
}

/// `item` without its `#[cfg(test)]` methods, or `None` if it is `#[cfg(test)]` itself.
fn without_tests(mut item: Item) -> Option<Item> {
    let attributes = match &mut item {
        Item::Impl(block) => {
            let is_test_method = |member: &ImplItem| matches!(member, ImplItem::Fn(method) if is_test(&method.attrs));
            block.items.retain(|member| !is_test_method(member));
            &block.attrs
        }
        Item::Const(item) => &item.attrs,
        Item::Enum(item) => &item.attrs,
        Item::Fn(item) => &item.attrs,
        Item::Macro(item) => &item.attrs,
        Item::Mod(item) => &item.attrs,
        Item::Static(item) => &item.attrs,
        Item::Struct(item) => &item.attrs,
        Item::Trait(item) => &item.attrs,
        Item::Type(item) => &item.attrs,
        Item::Use(item) => &item.attrs,
        _ => return Some(item),
    };
    (!is_test(attributes)).then_some(item)
}

fn is_test(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| {
        let list = attribute.meta.require_list();
        list.is_ok_and(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test")
    })
}
