//! `[[repositories]]`: the linked repositories.

use akslint_model::Fetchable;
use akslint_parser::{LinkedRepository, Package, Unfetchable};

use super::document::Document;
use super::format::Repository;
use crate::Error;

pub(super) fn read(
    document: &Document<'_>,
    entries: &[Repository],
) -> Result<Vec<LinkedRepository>, Error> {
    let read = |Repository { url, reference }: &Repository| {
        let mut source = format!("git::{}", url.trim().trim_start_matches("git::"));
        if let Some(name) = reference {
            let name = name.replace('%', "%25").replace('&', "%26");
            source = format!("{source}?ref={}", name.replace('#', "%23"));
        }
        let source = Fetchable::new(&source, None);
        match (Package::of(&source), reference) {
            (Err(Unfetchable::Ref), Some(name)) if !url.contains('?') => {
                Err(document.error(name, "this is not the name of a branch, a tag or a commit"))
            }
            (Ok(package), _) if package.folder.as_os_str().is_empty() && !url.contains('?') => {
                let location = document.place(url);
                Ok(LinkedRepository { source, location })
            }
            // It is not quoted, since it may hold a token.
            _ => Err(document.error(
                url,
                "this is not the URL of a whole git repository, such as \
                 `https://github.com/acme/network` or `git@github.com:acme/network`; \
                 a branch goes in `ref`",
            )),
        }
    };
    entries.iter().map(read).collect()
}
