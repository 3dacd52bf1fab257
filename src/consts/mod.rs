//! One build of V8 as data.
