//! Functions, lines and inlined calls from a Breakpad symbol file.

use breakpad_symbols::{FrameSymbolizer, SimpleModule, SymbolFile};

use crate::stack::Site;

/// Collects the calls at one offset, outermost first.
struct Lookup {
    offset: u64,
    sites: Vec<Site>,
}

/// The calls at an offset in the module, innermost first.
pub fn sites(file: &SymbolFile, offset: u64) -> Vec<Site> {
    let mut lookup = Lookup { offset, sites: Vec::new() };
    file.fill_symbol(&SimpleModule::default(), &mut lookup);
    lookup.sites.reverse();
    lookup.sites
}

impl FrameSymbolizer for Lookup {
    fn get_instruction(&self) -> u64 {
        self.offset
    }

    fn set_function(&mut self, name: &str, start: u64, _parameter_size: u32) {
        let function_offset = self.offset.checked_sub(start);
        self.sites.push(Site { function: Some(name.to_owned()), function_offset, ..Site::default() });
    }

    fn set_source_file(&mut self, file: &str, line: u32, _start: u64) {
        if let Some(site) = self.sites.first_mut() {
            (site.file, site.line) = (Some(file.to_owned()), Some(line).filter(|&line| line > 0));
        }
    }

    fn add_inline_frame(&mut self, name: &str, file: Option<&str>, line: Option<u32>) {
        self.sites.push(Site {
            function: Some(name.to_owned()),
            file: file.map(str::to_owned),
            line,
            ..Site::default()
        });
    }
}
