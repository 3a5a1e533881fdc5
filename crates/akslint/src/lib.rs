//! Checks that an AKS cluster fits its limits and its address plan.
