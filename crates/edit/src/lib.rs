//! Turns a remedy's [`Amendment`](akslint_model::Amendment)s into edits of the user's files.
//!
//! Where a value is written as a literal, that literal is replaced. Where it is not written at all,
//! the place for it can only be guessed from the syntax. So [`placements`] gives several
//! candidates, and the caller evaluates each to see whether it works.
//!
//! The crate does no I/O. It is an implementation detail of `akslint`.

// Each module imports only those above it.

// The kinds of file, and how each writes a value.
mod syntax;

// Finds blocks, objects and references in a syntax tree.
mod tree;

// Replaces a literal.
mod replace;

// Adds attributes to a block or an object.
mod insert;

// One candidate change of the text, before those for one block are joined.
mod change;

// Where the value of a field can be set.
mod setters;

// Adds a subnet's block, and points pools at it.
mod subnet;

// Ties a pool's Kubernetes version to its cluster's.
mod version;

mod placements;

// Writes edited text back in its file's encoding.
mod encoding;

pub use encoding::encode;
pub use placements::placements;
pub use tree::Files;
