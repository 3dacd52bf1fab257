//! Isolates, spaces, pages, objects, values and roots, read through a dump and a table.
