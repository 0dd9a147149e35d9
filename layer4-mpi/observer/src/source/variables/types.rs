//! A variable's size, and the basic type of one of its bytes.

use addr2line::gimli::{AttributeValue, UnitOffset, constants::*};
use glass_report::check::{Class, Scalar};

use super::{Entry, Unit, Variable};

/// Types that nest deeper are unknown, so that damaged information ends too.
const MOST_NESTING: u32 = 32;

/// The variable that `entry` describes, if it has a byte at `offset`. `fields` count from there.
pub fn variable(
    unit: Unit,
    entry: UnitOffset,
    offset: u64,
    fields: &[u64],
    is_in_scope: bool,
) -> Option<Variable> {
    // An inlined variable, or one that was declared before it was defined, leaves these to another entry.
    let entries = std::iter::successors(unit.unit.entry(entry).ok(), |entry| {
        follow(unit, entry, DW_AT_abstract_origin)
            .or_else(|| follow(unit, entry, DW_AT_specification))
    });
    let entries = Vec::from_iter(entries.take(MOST_NESTING as usize));
    let kind = entries.iter().find_map(|entry| follow(unit, entry, DW_AT_type))?;
    let name = entries.iter().find_map(|entry| text(unit, entry, DW_AT_name))?;
    let room = size(unit, &kind, 0)?.checked_sub(offset).filter(|&room| room > 0)?;
    let at = |&field: &u64| (field < room).then(|| element(unit, &kind, offset + field, 0))?;
    let elements = fields.iter().map(at).collect();
    let room = (!is_open_ended(unit, &kind, 0)).then_some(room);
    Some(Variable { name, room, elements, is_in_scope })
}

pub fn text<'a>(unit: Unit<'a>, entry: &Entry<'a>, name: DwAt) -> Option<String> {
    Some(unit.attr_string(entry.attr_value(name).ok()??).ok()?.to_string_lossy().into())
}

fn number(entry: &Entry, name: DwAt) -> Option<u64> {
    entry.attr_value(name).ok()??.udata_value()
}

fn follow<'a>(unit: Unit<'a>, entry: &Entry<'a>, name: DwAt) -> Option<Entry<'a>> {
    let AttributeValue::UnitRef(offset) = entry.attr_value(name).ok()?? else { return None };
    unit.unit.entry(offset).ok()
}

fn children<'a>(unit: Unit<'a>, entry: &Entry<'a>) -> Vec<Entry<'a>> {
    let mut list = Vec::new();
    if let Ok(mut cursor) = unit.unit.entries_at_offset(entry.offset())
        && entry.has_children()
        && let Ok(Some(_)) = cursor.next_dfs()
        && let Ok(Some((1, _))) = cursor.next_dfs()
    {
        list.extend(cursor.current().cloned());
        while let Ok(Some(sibling)) = cursor.next_sibling() {
            list.push(sibling.clone());
        }
    }
    list
}

/// The type that `entry` has, or is made of, one level down.
fn inner<'a>(unit: Unit<'a>, entry: &Entry<'a>, depth: u32) -> Option<Entry<'a>> {
    follow(unit, entry, DW_AT_type).filter(|_| depth < MOST_NESTING)
}

fn is_alias(entry: &Entry) -> bool {
    [
        DW_TAG_typedef,
        DW_TAG_const_type,
        DW_TAG_volatile_type,
        DW_TAG_restrict_type,
        DW_TAG_atomic_type,
    ]
    .contains(&entry.tag())
}

/// A struct's members and base classes, with their offsets. A bit field has none.
fn members<'a>(unit: Unit<'a>, entry: &Entry<'a>) -> Vec<(u64, Entry<'a>)> {
    let member = |it: Entry<'a>| {
        let is_plain = [DW_TAG_member, DW_TAG_inheritance].contains(&it.tag())
            && number(&it, DW_AT_bit_size).is_none();
        Some((number(&it, DW_AT_data_member_location).filter(|_| is_plain)?, it))
    };
    children(unit, entry).into_iter().filter_map(member).collect()
}

fn size<'a>(unit: Unit<'a>, kind: &Entry<'a>, depth: u32) -> Option<u64> {
    match kind.tag() {
        _ if is_alias(kind) => size(unit, &inner(unit, kind, depth)?, depth + 1),
        DW_TAG_pointer_type => Some(unit.encoding().address_size.into()),
        DW_TAG_array_type => {
            let element = size(unit, &inner(unit, kind, depth)?, depth + 1)?;
            let dimensions = children(unit, kind);
            let times = |bytes: u64, dimension: &Entry| {
                let last = || number(dimension, DW_AT_upper_bound)?.checked_add(1);
                bytes.checked_mul(number(dimension, DW_AT_count).or_else(last)?)
            };
            dimensions.iter().try_fold(element, times).filter(|_| !dimensions.is_empty())
        }
        _ => number(kind, DW_AT_byte_size),
    }
}

/// A global struct may be longer than its type, if that ends in an array with no length.
fn is_open_ended<'a>(unit: Unit<'a>, kind: &Entry<'a>, depth: u32) -> bool {
    let next = match kind.tag() {
        _ if is_alias(kind) => inner(unit, kind, depth),
        DW_TAG_structure_type => {
            members(unit, kind).last().and_then(|it| inner(unit, &it.1, depth))
        }
        DW_TAG_array_type => return size(unit, kind, depth).is_none_or(|size| size == 0),
        _ => None,
    };
    next.is_some_and(|next| is_open_ended(unit, &next, depth + 1))
}

/// The basic type that begins at `offset`. A union has none, and neither has padding.
fn element<'a>(
    unit: Unit<'a>,
    kind: &Entry<'a>,
    offset: u64,
    depth: u32,
) -> Option<(Scalar, String)> {
    let scalar = |class, size: u64, name| {
        (size > 0 && offset.is_multiple_of(size)).then_some((Scalar { class, size }, name))
    };
    match kind.tag() {
        _ if is_alias(kind) => element(unit, &inner(unit, kind, depth)?, offset, depth + 1),
        DW_TAG_array_type => {
            let each = inner(unit, kind, depth)?;
            element(unit, &each, offset.checked_rem(size(unit, &each, depth + 1)?)?, depth + 1)
        }
        DW_TAG_structure_type | DW_TAG_class_type => {
            let within = |(start, member): (u64, Entry<'a>)| {
                let (kind, offset) = (inner(unit, &member, depth)?, offset.checked_sub(start)?);
                (offset < size(unit, &kind, depth + 1)?).then_some((kind, offset))
            };
            match &Vec::from_iter(members(unit, kind).into_iter().filter_map(within))[..] {
                [(kind, offset)] => element(unit, kind, *offset, depth + 1),
                _ => None,
            }
        }
        DW_TAG_pointer_type => {
            let target = inner(unit, kind, depth).and_then(|it| text(unit, &it, DW_AT_name));
            scalar(
                Class::Pointer,
                size(unit, kind, depth)?,
                format!("{} *", target.as_deref().unwrap_or("...")),
            )
        }
        DW_TAG_enumeration_type => scalar(Class::Integer, size(unit, kind, depth)?, "enum".into()),
        DW_TAG_base_type => {
            let (size, name) = (size(unit, kind, depth)?, text(unit, kind, DW_AT_name)?);
            let AttributeValue::Encoding(encoding) = kind.attr_value(DW_AT_encoding).ok()?? else {
                return None;
            };
            match encoding {
                DW_ATE_float => scalar(Class::Float, size, name),
                DW_ATE_complex_float => scalar(Class::Float, size / 2, name),
                DW_ATE_signed | DW_ATE_signed_char => scalar(Class::Signed, size, name),
                DW_ATE_unsigned | DW_ATE_unsigned_char => scalar(Class::Unsigned, size, name),
                DW_ATE_boolean | DW_ATE_UTF => scalar(Class::Integer, size, name),
                _ => None,
            }
        }
        _ => None,
    }
}
