//! From an address in a C or C++ program to the variable there, by its debug information.
//!
//! Only variables with one fixed place are found: not those in registers, on the heap, or of a
//! length that is chosen as the program runs.
#![allow(non_upper_case_globals, reason = "DWARF names its own constants")]

mod types;

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use addr2line::gimli::{self, AttributeValue, Operation, UnitOffset, constants::*};
use glass_report::check::{FRAME_POINTER, Home, STACK_POINTER, Scalar};
use object::{Object, ObjectSection};

type Bytes<'a> = gimli::EndianSlice<'a, gimli::NativeEndian>;
type Unit<'a> = gimli::UnitRef<'a, Bytes<'a>>;
type Entry<'a> = gimli::DebuggingInformationEntry<'a, 'a, Bytes<'a>>;

/// Other languages, such as Fortran, may lay variables over each other.
const LANGUAGES: [DwLang; 9] = [
    DW_LANG_C89,
    DW_LANG_C,
    DW_LANG_C99,
    DW_LANG_C11,
    DW_LANG_C17,
    DW_LANG_C_plus_plus,
    DW_LANG_C_plus_plus_03,
    DW_LANG_C_plus_plus_11,
    DW_LANG_C_plus_plus_14,
];

/// The programs and libraries that have been read so far.
#[derive(Default)]
pub struct Variables(HashMap<PathBuf, Option<Program>>);

/// A variable, as seen from one of its bytes.
pub struct Variable {
    /// As in the source.
    pub name: String,
    /// Its bytes from there to its end.
    pub room: Option<u64>,
    /// The basic type at each field that was asked about, and what the source calls it.
    pub elements: Vec<Option<(Scalar, String)>>,
    /// Is the call within the block that declares it?
    pub is_in_scope: bool,
}

struct Program {
    sections: gimli::DwarfSections<Vec<u8>>,
    /// The code of each unit.
    units: Vec<(gimli::Range, gimli::DebugInfoOffset)>,
    /// By address. Listing them means reading everything, so it waits until one is asked for.
    globals: Option<BTreeMap<u64, (gimli::DebugInfoOffset, UnitOffset)>>,
    /// By instruction, the variables in its function's frame.
    frames: HashMap<u64, Vec<Local>>,
}

struct Local {
    entry: UnitOffset,
    base: Base,
    /// From the base.
    start: i64,
    is_in_scope: bool,
}

/// What the places of a function's variables are counted from.
#[derive(Clone, Copy)]
enum Base {
    Top,
    Bottom,
    FramePointer,
}

impl Variables {
    /// Every variable that has a byte at `home`. Those of different scopes may share their place.
    /// `fields` are offsets from `home`.
    pub fn at(&mut self, object: &Path, home: Home, fields: &[u64]) -> Vec<Variable> {
        let found = self.program(object).and_then(|program| match home {
            Home::Global { address } => program.global(address, fields).map(|it| vec![it]),
            Home::Frame { instruction, from_top, from_bottom, from_frame_pointer } => {
                let distance = |base| match base {
                    Base::Top => from_top,
                    Base::Bottom => from_bottom,
                    Base::FramePointer => from_frame_pointer,
                };
                program.locals(instruction, distance, fields)
            }
        });
        found.unwrap_or_default()
    }

    /// Is this instruction known to do just what its source says? GCC records its options.
    pub fn is_unoptimised(&mut self, object: &Path, instruction: u64) -> bool {
        let producer = self.program(object).and_then(|program| {
            with_unit(&program.sections, program.unit_of(instruction)?, |unit| {
                let mut entries = unit.unit.entries();
                types::text(unit, entries.next_dfs().ok()??.1, DW_AT_producer)
            })
        });
        producer.is_some_and(|producer| {
            let level = producer.split(' ').rfind(|word| word.starts_with("-O"));
            producer.starts_with("GNU")
                && producer.contains(" -g")
                && level.is_none_or(|it| it == "-O0")
        })
    }

    fn program(&mut self, object: &Path) -> Option<&mut Program> {
        self.0.entry(object.into()).or_insert_with(|| Program::read(object)).as_mut()
    }
}

impl Program {
    fn read(object: &Path) -> Option<Program> {
        let cache = object::ReadCache::new(fs::File::open(object).ok()?);
        let file = object::File::parse(&cache).ok()?;
        let section = |id: gimli::SectionId| {
            let data = file.section_by_name(id.name()).map(|it| it.uncompressed_data());
            data.transpose().map(|data| data.unwrap_or_default().into_owned())
        };
        let (sections, mut units) = (gimli::DwarfSections::load(section).ok()?, Vec::new());
        for offset in unit_offsets(&sections) {
            with_unit(&sections, offset, |unit| {
                let mut ranges = unit.unit_ranges().ok()?;
                units.extend(std::iter::from_fn(|| ranges.next().ok()?).map(|it| (it, offset)));
                Some(())
            });
        }
        Some(Program { sections, units, globals: None, frames: HashMap::new() })
    }

    fn unit_of(&self, instruction: u64) -> Option<gimli::DebugInfoOffset> {
        self.units
            .iter()
            .find(|(code, _)| (code.begin..code.end).contains(&instruction))
            .map(|it| it.1)
    }

    fn global(&mut self, address: u64, fields: &[u64]) -> Option<Variable> {
        let globals = self.globals.get_or_insert_with(|| list_globals(&self.sections));
        let (start, &(unit, entry)) = globals.range(..=address).next_back()?;
        with_unit(&self.sections, unit, |unit| {
            types::variable(unit, entry, address - start, fields, true)
        })
    }

    fn locals(
        &mut self,
        instruction: u64,
        distance_from: impl Fn(Base) -> i64,
        fields: &[u64],
    ) -> Option<Vec<Variable>> {
        with_unit(&self.sections, self.unit_of(instruction)?, |unit| {
            let list = || list_locals(unit, instruction).unwrap_or_default();
            let variable = |local: &Local| {
                let offset = distance_from(local.base).checked_sub(local.start)?;
                types::variable(
                    unit,
                    local.entry,
                    offset.try_into().ok()?,
                    fields,
                    local.is_in_scope,
                )
            };
            Some(
                self.frames
                    .entry(instruction)
                    .or_insert_with(list)
                    .iter()
                    .filter_map(variable)
                    .collect(),
            )
        })
    }
}

fn dwarf(sections: &gimli::DwarfSections<Vec<u8>>) -> gimli::Dwarf<Bytes<'_>> {
    sections.borrow(|bytes| Bytes::new(bytes, gimli::NativeEndian::default()))
}

fn unit_offsets(sections: &gimli::DwarfSections<Vec<u8>>) -> Vec<gimli::DebugInfoOffset> {
    let mut headers = dwarf(sections).units();
    let headers = std::iter::from_fn(|| headers.next().ok()?);
    headers.filter_map(|header| header.offset().as_debug_info_offset()).collect()
}

/// `None` unless the unit is in one of our languages.
fn with_unit<T>(
    sections: &gimli::DwarfSections<Vec<u8>>,
    offset: gimli::DebugInfoOffset,
    read: impl FnOnce(Unit) -> Option<T>,
) -> Option<T> {
    let dwarf = dwarf(sections);
    let unit = dwarf.unit(dwarf.debug_info.header_from_offset(offset).ok()?).ok()?;
    let language = unit.entries().next_dfs().ok()??.1.attr_value(DW_AT_language).ok()??;
    matches!(language, AttributeValue::Language(it) if LANGUAGES.contains(&it))
        .then(|| read(unit.unit_ref(&dwarf)))?
}

/// The attribute's expression, if that is a single operation.
fn only_operation<'a>(
    unit: Unit<'a>,
    entry: &Entry<'a>,
    name: DwAt,
) -> Option<Operation<Bytes<'a>>> {
    let mut operations = entry.attr_value(name).ok()??.exprloc_value()?.operations(unit.encoding());
    operations.next().ok()?.filter(|_| matches!(operations.next(), Ok(None)))
}

fn list_globals(
    sections: &gimli::DwarfSections<Vec<u8>>,
) -> BTreeMap<u64, (gimli::DebugInfoOffset, UnitOffset)> {
    let mut globals = BTreeMap::new();
    for offset in unit_offsets(sections) {
        with_unit(sections, offset, |unit| {
            let mut entries = unit.unit.entries();
            while let Some((_, entry)) = entries.next_dfs().ok()? {
                let is_variable = entry.tag() == DW_TAG_variable;
                let address = match is_variable.then(|| only_operation(unit, entry, DW_AT_location))
                {
                    Some(Some(Operation::Address { address })) => address,
                    Some(Some(Operation::AddressIndex { index })) => unit.address(index).ok()?,
                    _ => continue,
                };
                // The linker leaves what it has discarded at address zero.
                globals.extend((address != 0).then_some((address, (offset, entry.offset()))));
            }
            Some(())
        });
    }
    globals
}

/// The variables of the function that holds `instruction`, with those of all that was inlined into it.
fn list_locals(unit: Unit, instruction: u64) -> Option<Vec<Local>> {
    let mut entries = unit.unit.entries();
    let base = loop {
        let (_, entry) = entries.next_dfs().ok()??;
        if entry.tag() == DW_TAG_subprogram && holds(unit, entry, instruction) {
            break frame_base(only_operation(unit, entry, DW_AT_frame_base)?)?;
        }
    };
    // For each entry above this one: is it in scope? `None` within a nested function.
    let (mut above, mut depth, mut locals) = (vec![Some(true)], 0, Vec::new());
    while let Some((step, entry)) = entries.next_dfs().ok()? {
        depth += step;
        let Ok(parents @ 1..) = usize::try_from(depth) else { break };
        above.truncate(parents);
        let scope = *above.last()?;
        above.push(match entry.tag() {
            DW_TAG_lexical_block | DW_TAG_inlined_subroutine => {
                scope.map(|it| it && holds(unit, entry, instruction))
            }
            _ => None,
        });
        if let (DW_TAG_variable | DW_TAG_formal_parameter, Some(is_in_scope)) = (entry.tag(), scope)
            && let Some(Operation::FrameOffset { offset }) =
                only_operation(unit, entry, DW_AT_location)
        {
            locals.push(Local { entry: entry.offset(), base, start: offset, is_in_scope });
        }
    }
    Some(locals)
}

fn holds<'a>(unit: Unit<'a>, entry: &Entry<'a>, instruction: u64) -> bool {
    let mut ranges = unit.die_ranges(entry).ok();
    let mut ranges = std::iter::from_fn(|| ranges.as_mut()?.next().ok()?);
    ranges.any(|code| (code.begin..code.end).contains(&instruction))
}

/// GCC counts from the canonical frame address, and Clang from a register.
fn frame_base(operation: Operation<Bytes>) -> Option<Base> {
    match operation {
        Operation::CallFrameCFA => Some(Base::Top),
        Operation::Register { register: gimli::Register(STACK_POINTER) } => Some(Base::Bottom),
        Operation::Register { register: gimli::Register(FRAME_POINTER) } => {
            Some(Base::FramePointer)
        }
        _ => None,
    }
}
