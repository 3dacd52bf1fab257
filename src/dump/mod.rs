//! A core or minidump as a process: memory, threads, modules and the crash record.
