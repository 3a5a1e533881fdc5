//! Tests of the command line and the library, as their users see them.

mod cases;
mod changed_files;
mod cli;
mod support;
mod limits;
mod properties;
mod saved_files;
mod terminal_output;
