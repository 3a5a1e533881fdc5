//! Renders akslint reports for terminals and CI services.
