//! The AKS limits, address arithmetic and rules of akslint.
