//! Watches an evaluation for the keys and strings with which some texts are matched.
//!
//! If `var.stage` is `X`, then `local.nodes["aks-${var.stage}"]` asks for the key `aks-X`. The map's
//! keys `aks-dev` and `aks-prod` then show that the code expects `dev` or `prod` in place of `X`.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::mem::take;
use std::path::Path;

use akslint_eval::{Marks, Operation, Value};
use akslint_model::paths;
use regex_syntax::hir::Look;
use regex_syntax::hir::literal::Extractor;
use rustc_hash::FxHashSet;

use crate::fs::Repository;

/// A larger collection is a table of facts, such as all regions, and is not searched.
const MAX_MEMBERS: usize = 64;

pub(super) struct KeyWatcher<'w> {
    repository: &'w Repository<'w>,
    /// The folder that relative paths start from.
    directory: &'w Path,
    /// Each text, in lower case, with what has been seen of it.
    watched: Vec<(String, RefCell<Evidence>)>,
}

/// The values that the code expects in place of one watched text.
#[derive(Default)]
pub(super) struct Evidence {
    /// Those that some map has as a key, or some folder as a file.
    pub(super) keys: BTreeSet<String>,
    /// Those that every map has in which a missing key is an error; `None` if there is no such map.
    pub(super) required_keys: Option<BTreeSet<String>>,
    /// Those that it is compared with, by `==`, `contains` or a pattern that matches only a few.
    pub(super) compared: BTreeSet<String>,
    /// Whether a test such as `startswith` may single out values that are in none of the sets.
    pub(super) has_open_test: bool,
    /// Whether Terraform fails because the text itself is not a key.
    pub(super) has_missed: bool,
    /// The paths whose folders have been listed.
    paths: FxHashSet<(String, bool)>,
}

/// A string that holds a watched text, split around it.
struct Mention<'m> {
    before: &'m str,
    text: &'m str,
    after: &'m str,
    evidence: &'m RefCell<Evidence>,
}

impl<'w> KeyWatcher<'w> {
    pub(super) fn new(repository: &'w Repository<'w>, directory: &'w Path, texts: &[&str]) -> Self {
        let watch = |text: &&str| (text.to_ascii_lowercase(), RefCell::default());
        Self {
            repository,
            directory,
            watched: texts.iter().map(watch).collect(),
        }
    }

    /// What has been seen of the text at `index` since this was last called for it.
    pub(super) fn take(&self, index: usize) -> Evidence {
        take(&mut self.watched[index].1.borrow_mut())
    }

    pub(super) fn observe(&self, operation: Operation<'_>, is_guarded: bool) {
        match operation {
            Operation::Index(map, key) | Operation::Call("lookup", [map, key]) => {
                self.look_up(map, key, is_guarded);
            }
            Operation::Call("lookup", [map, key, _default]) => self.look_up(map, key, true),
            Operation::Call("file" | "templatefile", [path, ..]) => self.read(path, is_guarded),
            Operation::Call("fileexists", [path]) => self.read(path, true),
            Operation::Comparison(one, other) => {
                self.compare(one, std::slice::from_ref(other));
                self.compare(other, std::slice::from_ref(one));
            }
            Operation::Call("contains" | "index", [list, member]) => {
                self.compare(member, list.as_sequence().unwrap_or_default());
            }
            Operation::Call("regex" | "regexall", [pattern, text]) => self.search(pattern, text),
            Operation::Call("startswith" | "endswith" | "strcontains" | "length", [text, ..]) => {
                if let Some(mention) = self.mention(text).filter(Mention::is_whole) {
                    mention.evidence.borrow_mut().has_open_test = true;
                }
            }
            Operation::Call(..) => {}
        }
    }

    /// The first watched text in `value`. Letter case is ignored, to see through `upper`.
    fn mention<'m>(&'m self, value: &'m Value) -> Option<Mention<'m>> {
        let whole = value.as_str().filter(|_| value.weight() <= MAX_MEMBERS)?;
        let lower = whole.to_ascii_lowercase();
        self.watched.iter().find_map(|(text, evidence)| {
            let (before, rest) = whole.split_at(lower.find(text)?);
            let (text, after) = rest.split_at(text.len());
            Some(Mention {
                before,
                text,
                after,
                evidence,
            })
        })
    }

    fn look_up(&self, map: &Value, key: &Value, is_guarded: bool) {
        let Some((mention, members)) = self.mention(key).zip(map.as_mapping()) else {
            return;
        };
        if members.len() > MAX_MEMBERS || map.marks().has(Marks::SENSITIVE) {
            mention.evidence.borrow_mut().has_open_test = true;
        } else {
            mention.add_keys(members.keys().map(|key| &**key), is_guarded);
        }
    }

    /// `file("env/X.yaml")` uses the folder `env` as a map.
    fn read(&self, path: &Value, is_guarded: bool) {
        let Some((mut mention, whole)) = self.mention(path).zip(path.as_str()) else {
            return;
        };
        if !(mention.evidence.borrow_mut().paths).insert((whole.to_owned(), is_guarded)) {
            return;
        }
        let (folder, start) = mention
            .before
            .rsplit_once('/')
            .unwrap_or((".", mention.before));
        mention.before = start;
        let files = self
            .repository
            .files_below(&paths::resolve(self.directory, folder));
        let depth = |path: &str| path.matches('/').count();
        let files = files.iter().flatten().map(String::as_str);
        mention.add_keys(
            files.filter(|file| depth(file) == depth(mention.after)),
            is_guarded,
        );
    }

    fn compare(&self, value: &Value, others: &[Value]) {
        let Some(mention) = self.mention(value) else {
            return;
        };
        let is_secret = |other: &Value| other.marks().has(Marks::SENSITIVE);
        let is_open = others.len() > MAX_MEMBERS
            || others
                .iter()
                .any(|other| is_secret(other) || !other.is_wholly_known());
        let texts = others.iter().filter(|other| self.mention(other).is_none());
        mention.add_compared((!is_open).then(|| texts.filter_map(Value::as_str)));
    }

    fn search(&self, pattern: &Value, text: &Value) {
        if let Some(mention) = self.mention(text).filter(Mention::is_whole) {
            let matches = pattern.as_str().and_then(matches_of);
            mention.add_compared(matches.as_ref().map(|all| all.iter().map(String::as_str)));
        }
    }
}

impl Mention<'_> {
    fn is_whole(&self) -> bool {
        self.before.is_empty() && self.after.is_empty()
    }

    /// The values in place of the watched text that would turn the string into one of `strings`.
    fn values<'s>(&self, strings: impl Iterator<Item = &'s str>) -> BTreeSet<String> {
        let middle = |string: &'s str| string.strip_prefix(self.before)?.strip_suffix(self.after);
        strings.filter_map(middle).map(str::to_owned).collect()
    }

    fn add_keys<'s>(&self, keys: impl Iterator<Item = &'s str>, is_guarded: bool) {
        let (mut evidence, values) = (self.evidence.borrow_mut(), self.values(keys));
        if !is_guarded {
            evidence.has_missed |= !values.contains(self.text);
            let required = evidence.required_keys.get_or_insert_with(|| values.clone());
            required.retain(|value| values.contains(value));
        }
        evidence.keys.extend(values);
    }

    /// `strings` is `None` if they cannot be listed.
    fn add_compared<'s>(&self, strings: Option<impl Iterator<Item = &'s str>>) {
        let mut evidence = self.evidence.borrow_mut();
        match strings {
            Some(strings) => evidence.compared.extend(self.values(strings)),
            None => evidence.has_open_test = true,
        }
    }
}

/// Every string that `pattern` matches, if there are few: `^(dev|prod)$`. Of those that differ only
/// in letter case, it gives the one that is written.
fn matches_of(pattern: &str) -> Option<Vec<String>> {
    let hir = regex_syntax::parse(pattern.trim_start_matches("(?i)")).ok()?;
    let properties = hir.properties();
    let is_anchored = properties.look_set_prefix().contains(Look::Start)
        && properties.look_set_suffix().contains(Look::End);
    let literals = Extractor::new().extract(&hir);
    (is_anchored && literals.is_exact()).then_some(())?;
    let literals = literals.literals()?.iter();
    literals
        .map(|it| String::from_utf8(it.as_bytes().to_vec()).ok())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pattern_with_few_matches_is_a_list() {
        for pattern in ["^(dev|prod)$", "^dev$|^prod$", "(?i)^(?:dev|prod)$"] {
            assert_eq!(matches_of(pattern).unwrap(), ["dev", "prod"], "{pattern}");
        }
        assert_eq!(matches_of("^dev[12]$").unwrap(), ["dev1", "dev2"]);
        for pattern in [
            "dev|prod",
            "^dev|prod$",
            "^(dev|pr-[0-9]+)$",
            "^[a-z]{3}$",
            "(",
        ] {
            assert_eq!(matches_of(pattern), None, "{pattern}");
        }
    }
}
