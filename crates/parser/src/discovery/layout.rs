//! The part of discovery that takes a pass over the whole repository, kept for the next check.

use std::collections::BTreeSet;
use std::sync::Arc;

use akslint_eval::syntax::{Block, File};

use super::probe::FigureProbe;
use super::project::Project;
use super::roots::{Mentions, Roots, backend_blocks, sources_in};
use super::selection::Selector;
use super::var_files::{Claims, VarFiles};
use crate::fs::Folder;

/// The folders, which of them call which, and the environments of each root.
///
/// It holds while the same files exist, each with the same [`Outline`], and each var file keeps its
/// [`Assignment`](super::Assignment).
#[derive(Clone)]
pub(crate) struct Layout {
    folders: Arc<[Folder]>,
    mentions: Arc<Mentions>,
    claims: Arc<Claims>,
}

impl Layout {
    pub(crate) fn of(selector: &Selector<'_>) -> Self {
        Self {
            folders: Arc::clone(&selector.project.walked),
            mentions: Arc::clone(&selector.roots.mentions),
            claims: Arc::clone(&selector.var_files.claims),
        }
    }

    pub(crate) fn folders(&self) -> Arc<[Folder]> {
        Arc::clone(&self.folders)
    }

    pub(crate) fn roots<'p>(&self, project: &'p Project<'p>) -> Roots<'p> {
        Roots::with_mentions(project, Arc::clone(&self.mentions))
    }

    pub(crate) fn var_files<'p>(
        &self,
        project: &'p Project<'p>,
        roots: &'p Roots<'p>,
        probe: &'p dyn FigureProbe,
    ) -> VarFiles<'p> {
        let mut var_files = VarFiles::new(project, roots, probe);
        var_files.claims = Arc::clone(&self.claims);
        var_files
    }
}

/// All in a Terraform file that decides which folders are roots, and which state each writes.
#[derive(Default, PartialEq, Eq)]
pub(crate) struct Outline {
    sources: BTreeSet<String>,
    calls: Vec<Vec<String>>,
    backends: Vec<Vec<String>>,
    mentions_variable: bool,
    has_provider: bool,
}

impl Outline {
    pub(crate) fn of(file: &File) -> Self {
        let text = file.source.text();
        let written = |block: &Block, is_wanted: fn(&str) -> bool| {
            let attributes = block.body.attributes.iter();
            let wanted = attributes.filter(|attribute| is_wanted(&attribute.name));
            let spans = [block.header].into_iter().chain(wanted.map(|it| it.span));
            spans
                .map(|span| span.locate(&file.source).text().to_owned())
                .collect()
        };
        let calls = file.body.blocks_of("module");
        let backends = backend_blocks(file).flat_map(|it| it.body.blocks.iter().chain([it]));
        Self {
            sources: sources_in(text).map(str::to_owned).collect(),
            calls: calls
                .map(|call| written(call, |name| matches!(name, "source" | "version")))
                .collect(),
            backends: backends.map(|block| written(block, |_| true)).collect(),
            mentions_variable: text.contains("variable"),
            has_provider: file.body.blocks_of("provider").next().is_some(),
        }
    }
}
