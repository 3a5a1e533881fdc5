//! Reads the inputs that are not Terraform.

use std::io;
use std::path::Path;
use std::sync::Arc;

use akslint_model::{FileKind, SourceFile, paths};
use akslint_parser::Sources;

use crate::Error;

const MAX_MIB: u64 = 4;

/// The decoded text of the file at the absolute `path`.
pub(crate) fn read(
    sources: &dyn Sources,
    path: &Path,
    kind: FileKind,
) -> Result<Arc<SourceFile>, Error> {
    let display_path = paths::relative(sources.directory(), path);
    let bytes = sources
        .read(path, MAX_MIB << 20)
        .map_err(|cause| match cause.kind() {
            io::ErrorKind::FileTooLarge => Error::limit(
                &display_path,
                format!("this passes the limit of {MAX_MIB} MiB for such a file"),
            ),
            _ => Error::unreadable(&display_path, cause),
        })?;
    match akslint_eval::syntax::decode(bytes) {
        Ok(text) => Ok(SourceFile::new(display_path, kind, text)),
        Err(cause) => Err(Error::invalid(&display_path, cause.to_string())),
    }
}
