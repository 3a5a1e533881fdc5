//! Finds the types whose methods are spread over many files.

use std::collections::{BTreeMap, BTreeSet};

use syn::{Item, Type};

use super::source::{Crate, Module};

const MAX_FILES: usize = 2;

/// A line for each type of `krate` with inherent `impl` blocks in more than [`MAX_FILES`] files.
/// Blocks that a macro writes are not seen.
pub(super) fn violations(krate: &Crate) -> Vec<String> {
    let mut files_by_type: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for module in &krate.modules {
        for name in module.items.iter().filter_map(implemented_type) {
            let home = defining_file(krate, module, &name);
            let files = files_by_type.entry((home, name)).or_default();
            files.insert(module.file.as_str());
        }
    }
    files_by_type.retain(|_, files| files.len() > MAX_FILES);
    let lines = files_by_type.into_iter().map(|((home, name), files)| {
        let files = Vec::from_iter(files).join(", ");
        format!("{home}: `{name}` has methods in {files}")
    });
    lines.collect()
}

/// `Name`, if `item` is `impl Name { … }`.
fn implemented_type(item: &Item) -> Option<String> {
    let Item::Impl(block) = item else { return None };
    match &*block.self_ty {
        Type::Path(name) if block.trait_.is_none() => {
            Some(name.path.segments.last()?.ident.to_string())
        }
        _ => None,
    }
}

/// The file of the type that `module` means by `name`. If several types have that name, it is the
/// nearest one in the module tree.
fn defining_file<'a>(krate: &'a Crate, module: &Module, name: &str) -> &'a str {
    let defines = |item: &Item| match item {
        Item::Struct(item) => item.ident == name,
        Item::Enum(item) => item.ident == name,
        _ => false,
    };
    let distance = |other: &&Module| {
        let pairs = module.path.iter().zip(&other.path);
        let shared = pairs.take_while(|(one, other)| one == other).count();
        (module.path.len() - shared, other.path.len() - shared)
    };
    let modules = krate.modules.iter();
    let candidates = modules.filter(|other| other.items.iter().any(defines));
    &candidates.min_by_key(distance).unwrap_or(krate.root()).file
}

#[test]
fn only_inherent_impls_of_one_type_count() {
    let violations_with = |third: &str| {
        violations(&Crate::of(&[
            ("lib.rs", "mod a; mod b; mod c;"),
            ("a.rs", "struct Big<'a>; impl Big<'_> {} impl Big<'_> {}"),
            ("b.rs", "impl crate::a::Big<'_> {}"),
            ("c.rs", third),
        ]))
    };
    let expected = "a.rs: `Big` has methods in a.rs, b.rs, c.rs";
    assert_eq!(violations_with("impl<'a> Big<'a> {}"), [expected]);
    for third in [
        "impl Clone for Big<'_> {}",
        "#[cfg(test)] impl Big<'_> {}",
        "struct Big; impl Big {}",
    ] {
        assert_eq!(violations_with(third), [""; 0], "{third}");
    }
}
