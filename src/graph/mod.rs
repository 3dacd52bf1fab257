//! Nodes and edges in columns, and the analyses on them.
