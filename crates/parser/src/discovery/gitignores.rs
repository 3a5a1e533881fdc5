//! Which folders git ignores. Files are never asked about, because var files are often git-ignored
//! and still used.

use std::path::Path;
use std::sync::OnceLock;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// Bounds the time to compile a `.gitignore`. Dropping the rest only means that more is checked.
const MAX_PATTERNS: usize = 2_000;

/// The `.gitignore` files from a folder upward.
///
/// Compiling one is a large part of a small check, and most name no folder that exists. So it waits
/// until a folder has all the plain words of some pattern.
pub(super) struct Gitignores<'g> {
    folder: &'g Path,
    text: &'g str,
    /// The [`plain_words`] of each pattern.
    words: Vec<Vec<&'g str>>,
    compiled: OnceLock<Gitignore>,
    outer: Option<&'g Self>,
}

impl<'g> Gitignores<'g> {
    /// The `.gitignore` of `folder`, which has `text`, and then the `outer` ones.
    pub(super) fn new(folder: &'g Path, text: &'g str, outer: Option<&'g Self>) -> Self {
        Self {
            folder,
            text,
            words: patterns(text).map(plain_words).collect(),
            compiled: OnceLock::new(),
            outer,
        }
    }

    /// Whether git ignores the folder at `path`. The nearest file with a matching pattern decides.
    pub(super) fn ignores(&self, path: &Path) -> bool {
        std::iter::successors(Some(self), |own| own.outer)
            .filter(|own| own.compiled.get().is_some() || own.may_match(path))
            .map(|own| own.compiled().matched(path, true))
            .find(|matched| !matched.is_none())
            .is_some_and(|matched| matched.is_ignore())
    }

    fn may_match(&self, path: &Path) -> bool {
        let below = path.strip_prefix(self.folder).unwrap_or(path);
        let below = below.to_string_lossy();
        (self.words.iter()).any(|words| words.iter().all(|word| below.contains(word)))
    }

    fn compiled(&self) -> &Gitignore {
        self.compiled.get_or_init(|| {
            let mut builder = GitignoreBuilder::new(self.folder);
            for pattern in patterns(self.text) {
                // Like git, skip a malformed pattern.
                builder.add_line(None, pattern).ok();
            }
            builder.build().unwrap_or_else(|_| Gitignore::empty())
        })
    }
}

fn patterns(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().take(MAX_PATTERNS);
    lines.filter(|line| !line.starts_with('#') && !line.trim().is_empty())
}

/// Texts that are in every path which `pattern` matches. None is taken from between its first
/// bracket and its last, where there may be alternatives.
fn plain_words(pattern: &str) -> Vec<&str> {
    let before = pattern.split(['[', '{']).next();
    let after = pattern.rsplit_once([']', '}']).map(|(_, after)| after);
    let is_special = |letter: char| !letter.is_alphanumeric() && !"._-~".contains(letter);
    let words = before.into_iter().chain(after);
    let words = words.flat_map(|part| part.split(is_special));
    words.filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_that_name_no_folder_are_never_compiled() {
        let text = "# modules\n**/.terraform/*\n*.tfstate.*\n[Bb]uild/\n\n!keep.tfvars\n";
        let ignores = Gitignores::new(Path::new("/build"), text, None);
        assert!(!ignores.ignores(Path::new("/build/modules/aks")));
        assert!(ignores.compiled.get().is_none());
        assert!(ignores.ignores(Path::new("/build/modules/Build")));
    }

    #[test]
    fn the_plain_words_miss_no_match() {
        let pieces: Vec<_> = r"a b ab . / * ** ? [ ] { } , ! \ - é [ab] {a,b} [!a]"
            .split(' ')
            .chain([" "])
            .collect();
        let (mut random, mut matches) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..1_000 {
            let length = random.usize(1..5);
            let pattern: String = (0..length)
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            let ignores = Gitignores::new(Path::new("/top"), &pattern, None);
            for name in [
                "a", "b", "ab", "a/b", "b/ab", "a.b", "a b", "é", "a]", "*", "-",
            ] {
                let path = Path::new("/top").join(name);
                if !ignores.compiled().matched(&path, true).is_none() {
                    assert!(ignores.may_match(&path), "`{pattern}` matches `{name}`");
                    matches += 1;
                }
            }
        }
        assert!(matches > 500, "{matches}");
    }
}
