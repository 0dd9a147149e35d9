//! A datatype as it lies in a file whose numbers have other sizes than they have in memory.
//!
//! Its constructors are called again, on leaves of the file's sizes. So a stride that was given in
//! elements scales and one that was given in bytes does not, as the standard asks.

use std::collections::HashMap;
use std::rc::Rc;

use glass_pml::datatype::{DatatypeError, Distributed, Distribution, Order, Subrange};
use glass_pml::{Datatype as Layout, Primitive};

use crate::abi::*;
use crate::base::error::{Error, Result};
use crate::objects::datatype::{Contents, Datatype, rules};
use crate::objects::rank::Rank;

/// A datatype, and the handle that the program knew it by.
pub type Type = (MPI_Datatype, Rc<Datatype>);

impl Rank {
    pub fn committed_type(&self, argument: &str, handle: MPI_Datatype) -> Result<Type> {
        let datatype = self.datatypes.get(argument, handle)?;
        datatype.committed(argument)?;
        Ok((handle, datatype))
    }
}

/// `leaf_size` gives the bytes that a predefined type takes in the file.
pub fn rebuild(whole: &Type, leaf_size: &dyn Fn(&Type) -> Result<usize>) -> Result<Layout> {
    rebuild_once(whole, leaf_size, &mut HashMap::new())
}

fn rebuild_once(
    whole: &Type,
    leaf_size: &dyn Fn(&Type) -> Result<usize>,
    built: &mut HashMap<*const Datatype, Layout>,
) -> Result<Layout> {
    let (datatype, key) = (&whole.1, Rc::as_ptr(&whole.1));
    if let Some(layout) = built.get(&key) {
        return Ok(layout.clone());
    }
    let layout = if datatype.is_predefined() {
        // Bytes, because nothing in a file is padded for alignment.
        Layout::predefined(Primitive::Byte).contiguous(leaf_size(whole)?)
    } else {
        let parts = datatype.contents.datatypes.iter();
        let parts = parts.map(|part| rebuild_once(part, leaf_size, built));
        construct(&datatype.contents, &parts.collect::<Result<Vec<_>>>()?)
    };
    let layout =
        layout.map_err(|error| Error::new(MPI_ERR_TYPE, format_args!("in the file, {error}")))?;
    built.insert(key, layout.clone());
    Ok(layout)
}

/// Shows `visit` each stretch of one predefined type in `times` elements, until it returns false.
pub fn for_each_leaf<'a>(
    whole: &'a Type,
    times: usize,
    visit: &mut dyn FnMut(&'a Type, usize) -> Result<bool>,
) -> Result<bool> {
    let Datatype { layout, contents, .. } = &*whole.1;
    match &contents.datatypes[..] {
        _ if times == 0 || layout.size() == 0 => Ok(true),
        [] => visit(whole, times),
        [old] => for_each_leaf(old, times * (layout.size() / old.1.layout.size()), visit),
        fields => {
            let lengths = numbers(contents).split_off(1);
            for (field, &len) in (0..times).flat_map(|_| fields.iter().zip(&lengths)) {
                if !for_each_leaf(field, len as usize, visit)? {
                    return Ok(false);
                }
            }
            Ok(true)
        }
    }
}

/// A constructor's numbers, back in the order of its arguments.
fn numbers(contents: &Contents) -> Vec<isize> {
    let before_the_large = match contents.combiner {
        MPI_COMBINER_SUBARRAY => 1,
        MPI_COMBINER_DARRAY => 3,
        _ => 0,
    };
    let mut numbers = Vec::from_iter(contents.integers.iter().map(|&number| number as isize));
    let large = contents.large_counts.iter().map(|&number| number as isize);
    numbers.splice(before_the_large..before_the_large, large);
    numbers.extend(&contents.addresses);
    numbers
}

fn construct(contents: &Contents, parts: &[Layout]) -> Result<Layout, DatatypeError> {
    let numbers = numbers(contents);
    let size = |index: usize| numbers[index] as usize;
    let blocks = || (0..size(0)).map(|block| (size(1 + block), numbers[1 + size(0) + block]));
    let equal_blocks = || numbers[2..].iter().map(|&at| (size(1), at));
    let order = || match numbers[numbers.len() - 1] as c_int {
        MPI_ORDER_C => Order::C,
        _ => Order::Fortran,
    };
    match (contents.combiner, parts) {
        (MPI_COMBINER_STRUCT, _) => {
            Layout::structure(blocks().zip(parts).map(|((len, at), field)| (len, at, field)))
        }
        (MPI_COMBINER_DUP, [old]) => Ok(old.clone()),
        (MPI_COMBINER_CONTIGUOUS, [old]) => old.contiguous(size(0)),
        (MPI_COMBINER_VECTOR, [old]) => old.vector(size(0), size(1), numbers[2]),
        (MPI_COMBINER_HVECTOR, [old]) => old.hvector(size(0), size(1), numbers[2]),
        (MPI_COMBINER_INDEXED, [old]) => old.indexed(blocks()),
        (MPI_COMBINER_HINDEXED, [old]) => old.hindexed(blocks()),
        (MPI_COMBINER_INDEXED_BLOCK, [old]) => old.indexed(equal_blocks()),
        (MPI_COMBINER_HINDEXED_BLOCK, [old]) => old.hindexed(equal_blocks()),
        (MPI_COMBINER_RESIZED, [old]) => old.resized(numbers[0], numbers[1]),
        (MPI_COMBINER_SUBARRAY, [old]) => {
            let range = |dimension| {
                let [size, subsize, start] = [0, 1, 2].map(|it| size(1 + it * size(0) + dimension));
                Subrange { size, subsize, start }
            };
            old.subarray(&Vec::from_iter((0..size(0)).map(range)), order())
        }
        (MPI_COMBINER_DARRAY, [old]) => {
            let dealt = |dimension| {
                let arrays = [0, 1, 2, 3].map(|it| size(3 + it * size(2) + dimension));
                let [size, distrib, darg, processes] = arrays;
                let block = Some(darg).filter(|&darg| !rules::is_default_block(darg as c_int));
                let distribution = match distrib as c_int {
                    MPI_DISTRIBUTE_BLOCK => Distribution::Block(block),
                    MPI_DISTRIBUTE_CYCLIC => Distribution::Cyclic(block),
                    _ => Distribution::None,
                };
                Distributed { size, distribution, processes }
            };
            old.darray(size(1), &Vec::from_iter((0..size(2)).map(dealt)), order())
        }
        (combiner, _) => unreachable!("no constructor records combiner {combiner} like that"),
    }
}
