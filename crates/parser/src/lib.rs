//! Finds Terraform roots and environments, and reads them into the akslint model.
