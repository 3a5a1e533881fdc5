//! Tests of the command line and the library, as their users see them.

mod cases;
mod cli;
mod support;
