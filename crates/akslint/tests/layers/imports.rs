//! Finds the paths by which one top-level module uses a later one.

use std::collections::HashMap;

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Item, UseTree};

use super::source::{Crate, Module};

/// A path as it is written: in a `use`, in a type or expression, or inside a macro.
struct WrittenPath {
    segments: Vec<String>,
    /// What a `use` calls it.
    name: String,
    line: usize,
}

/// A line for each path that breaks the order of the `mod` lines of `krate`.
pub(super) fn violations(krate: &Crate) -> Vec<String> {
    let top_level = krate.modules.iter().filter(|module| module.path.len() == 1);
    let layers: Vec<_> = top_level.map(|module| module.path[0].as_str()).collect();
    let rank = |name: &str| layers.iter().position(|layer| *layer == name);
    let (root_file, root_uses) = (&krate.root().file, root_uses(krate.root()));

    let mut violations = Vec::new();
    for module in &krate.modules[1..] {
        let own = &module.path[0];
        for path in paths_in(&module.items) {
            let from_root = from_root(&path.segments, &module.path).unwrap_or_default();
            let Some(first) = from_root.first() else {
                continue;
            };
            // With `mod check; pub use engine::check;`, `crate::check::x` is in the module, and a
            // bare `crate::check` may be the function.
            let is_module = rank(first).is_some() && from_root.len() > 1;
            let reexported_from = root_uses.get(first).filter(|_| !is_module);
            let target = reexported_from.unwrap_or(first);
            let problem = match rank(target) {
                Some(position) if Some(position) > rank(own) => {
                    format!("is in `{target}`, which {root_file} declares below `{own}`")
                }
                None if reexported_from.is_none() => {
                    format!("is in {root_file} itself, which comes after every module")
                }
                // An earlier module, this one, or another crate.
                _ => continue,
            };
            let (file, line, written) = (&module.file, path.line, path.segments.join("::"));
            violations.push(format!("{file}:{line}: `{written}` {problem}"));
        }
    }
    violations
}

/// For each name that the crate root imports, the module or crate that it takes it from.
fn root_uses(root: &Module) -> HashMap<String, String> {
    let uses = root.items.iter();
    let paths = paths_in(uses.filter(|item| matches!(item, Item::Use(_))));
    let with_source = paths.into_iter().map(|path| {
        let from_root = from_root(&path.segments, &[]).unwrap_or(path.segments);
        (path.name, from_root[0].clone())
    });
    with_source.filter(|(name, _)| name != "*").collect()
}

/// `segments`, which are written in `module`, as a path from the crate root. `None` unless they
/// start with `crate`, `self` or `super`: any other name was imported by a path that does.
fn from_root(segments: &[String], module: &[String]) -> Option<Vec<String>> {
    if !["crate", "self", "super"].contains(&segments.first()?.as_str()) {
        return None;
    }
    let mut path = module.to_vec();
    for segment in segments {
        match segment.as_str() {
            "crate" => path.clear(),
            "super" => drop(path.pop()),
            "self" => {}
            name => path.push(name.to_owned()),
        }
    }
    Some(path)
}

fn paths_in<'a>(items: impl IntoIterator<Item = &'a Item>) -> Vec<WrittenPath> {
    let mut collector = Collector::default();
    for item in items {
        collector.visit_item(item);
    }
    collector.paths
}

#[derive(Default)]
struct Collector {
    paths: Vec<WrittenPath>,
}

impl Collector {
    fn push(&mut self, segments: Vec<String>, name: String, span: Span) {
        let line = span.start().line;
        self.paths.push(WrittenPath {
            segments,
            name,
            line,
        });
    }

    fn add_use(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |last: String| [prefix, &[last]].concat();
        match tree {
            UseTree::Path(step) => self.add_use(&with(step.ident.to_string()), &step.tree),
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_use(prefix, tree);
                }
            }
            UseTree::Name(leaf) => {
                let name = leaf.ident.to_string();
                self.push(with(name.clone()), name, leaf.ident.span());
            }
            UseTree::Rename(leaf) => {
                let segments = with(leaf.ident.to_string());
                self.push(segments, leaf.rename.to_string(), leaf.ident.span());
            }
            UseTree::Glob(glob) => self.push(with("*".into()), "*".into(), glob.star_token.span),
        }
    }

    /// A macro's arguments have no grammar, so this takes the longest path at each identifier.
    fn add_tokens(&mut self, stream: TokenStream) {
        let tokens: Vec<_> = stream.into_iter().collect();
        let is_colon = |token: &_| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ':');
        let mut rest = tokens.as_slice();
        while let [first, tail @ ..] = rest {
            rest = tail;
            match first {
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                TokenTree::Ident(start) => {
                    let mut segments = vec![start.to_string()];
                    while let [one, two, TokenTree::Ident(next), tail @ ..] = rest
                        && is_colon(one)
                        && is_colon(two)
                    {
                        segments.push(next.to_string());
                        rest = tail;
                    }
                    self.push(segments, String::new(), start.span());
                }
                _ => {}
            }
        }
    }
}

impl Visit<'_> for Collector {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let segments = path.segments.iter().map(|step| step.ident.to_string());
        let span = path.segments[0].ident.span();
        self.push(segments.collect(), String::new(), span);
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.add_tokens(call.tokens.clone());
    }
}

/// The violations of a crate with the modules `low` and `high`, given the text of `low/inner.rs`.
fn violations_with(inner: &str) -> Vec<String> {
    let root = "mod low; mod high;
        pub use high::{Exported, Other as Renamed};
        pub use low::Own;
        pub use std::fmt::Debug;
        struct InRoot;";
    violations(&Crate::of(&[
        ("lib.rs", root),
        ("low/mod.rs", "mod inner;"),
        ("low/inner.rs", inner),
        ("high.rs", "use crate::{Own, low::inner::X};"),
    ]))
}

#[test]
fn a_violation_names_the_file_and_the_import() {
    let expected =
        "low/inner.rs:2: `crate::Exported` is in `high`, which lib.rs declares below `low`";
    assert_eq!(violations_with("\nuse crate::Exported;"), [expected]);
}

#[test]
fn every_way_to_a_later_module_is_found() {
    for inner in [
        "use crate::high;",
        "use crate::{Own, high::X as Y};",
        "use super::super::high::*;",
        "use crate::Renamed;",
        "use crate::InRoot;",
        "use crate::*;",
        "fn f() -> Vec<crate::high::X> {}",
        "fn f() { use crate::high::X; }",
        r#"fn f() { format!("{}", g(crate::high::X)); }"#,
        "macro_rules! m { () => { $crate::Exported }; }",
        "mod nested { impl super::super::super::high::X {} }",
        "#[cfg(not(test))] use crate::high::X;",
    ] {
        assert_eq!(violations_with(inner).len(), 1, "{inner}");
    }
}

#[test]
fn its_own_module_other_crates_and_tests_are_allowed() {
    for inner in [
        "use super::*;",
        "use crate::{Debug, Own};",
        "use std::high::X;",
        "pub(crate) fn f(&self) { self.high(); }",
        "/// See [`crate::high::X`].\nstruct S;",
        "#[cfg(test)] mod tests { use crate::high::X; }",
        "impl S { #[cfg(test)] fn f() -> crate::high::X {} }",
    ] {
        assert_eq!(violations_with(inner), [""; 0], "{inner}");
    }
}
