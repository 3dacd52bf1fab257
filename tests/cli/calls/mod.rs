//! Call trees, timelines and the causes of collections.

mod gccauses;
mod profiles;
mod samples;
