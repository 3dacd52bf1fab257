//! Dumps as processes: containers, stacks, diagnoses.
