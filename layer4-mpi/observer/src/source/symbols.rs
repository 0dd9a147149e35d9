//! The names of a file's functions, which it has even without debug information.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use elf::ElfStream;
use elf::abi::STT_FUNC;
use elf::endian::AnyEndian;
use elf::string_table::StringTable;
use elf::symbol::SymbolTable;

#[derive(Default)]
pub struct Symbols(Vec<(Range<u64>, String)>);

impl Symbols {
    pub fn read(object: &Path) -> Option<Symbols> {
        let mut elf = ElfStream::<AnyEndian, _>::open_stream(File::open(object).ok()?).ok()?;
        let mut symbols = Symbols::default();
        symbols.add(elf.dynamic_symbol_table().ok()?);
        symbols.add(elf.symbol_table().ok()?);
        Some(symbols)
    }

    fn add(&mut self, table: Option<(SymbolTable<AnyEndian>, StringTable)>) {
        let Some((table, names)) = table else { return };
        for symbol in table.iter().filter(|symbol| symbol.st_symtype() == STT_FUNC) {
            let name = names.get(symbol.st_name as usize).unwrap_or_default();
            let end = symbol.st_value.saturating_add(symbol.st_size);
            self.0.push((symbol.st_value..end, name.into()));
        }
    }

    /// Of several names, the shortest is usually the public one. C++ parameters are left out.
    pub fn function(&self, address: u64) -> Option<String> {
        let names = self.0.iter().filter(|(code, _)| code.contains(&address));
        let name = names.map(|(_, name)| name).min_by_key(|name| name.len())?;
        let name = addr2line::demangle_auto(name.into(), None);
        Some(name.replace("(anonymous namespace)::", "").split('(').next()?.into())
    }
}
