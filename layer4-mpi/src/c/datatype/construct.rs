//! The constructors that take a list of blocks.

use glass_pml::Datatype as Layout;
use glass_pml::datatype::DatatypeError;

use crate::c::prelude::*;
use crate::objects::datatype::{Argument, Contents, rules};

const LENGTHS: &str = "array_of_blocklengths";
const DISPLACEMENTS: &str = "array_of_displacements";

/// What all constructors with one `oldtype` share.
pub(super) fn derive(
    call: &Call,
    oldtype: MPI_Datatype,
    newtype: Out<MPI_Datatype>,
    mut contents: Contents,
    construct: impl FnOnce(&Layout) -> Result<Layout, DatatypeError>,
) -> Result {
    let (old, newtype) = (call.datatypes.get("oldtype", oldtype)?, newtype.cell("newtype")?);
    let layout = match rules::pads_only_structs() {
        true => old.layout.without_padding(construct),
        false => construct(&old.layout),
    };
    contents.datatypes.push((oldtype, old));
    newtype.set(call.new_datatype(layout, contents)?);
    Ok(())
}

/// The array `argument` as sizes. A negative one is named by its index.
pub(super) fn sizes(argument: &str, values: &[impl Integer]) -> Result<Vec<usize>> {
    if let Some(index) = values.iter().position(|value| value.wide() < 0) {
        values[index].size(&format!("{argument}[{index}]"), MPI_ERR_ARG)?;
    }
    Ok(values.iter().map(|value| value.wide() as usize).collect())
}

fn signed(values: &[impl Integer]) -> impl Iterator<Item = isize> {
    values.iter().map(|value| value.wide() as isize)
}

/// The three arguments that describe blocks of different lengths.
struct Blocks<'call, N, D> {
    count: N,
    lengths: &'call [N],
    displacements: &'call [D],
}

impl<N: Integer + Argument, D: Integer + Argument> Blocks<'_, N, D> {
    fn read(count: N, lengths: In<N>, displacements: In<D>) -> Result<Self> {
        let len = count.size("count", MPI_ERR_COUNT)?;
        let lengths = lengths.slice(LENGTHS, len)?;
        Ok(Blocks { count, lengths, displacements: displacements.slice(DISPLACEMENTS, len)? })
    }

    fn pairs(&self) -> Result<impl Iterator<Item = (usize, isize)>> {
        Ok(sizes(LENGTHS, self.lengths)?.into_iter().zip(signed(self.displacements)))
    }

    fn contents(&self, combiner: c_int) -> Contents {
        Contents::of(combiner).with(&[self.count]).with(self.lengths).with(self.displacements)
    }
}

/// The arguments `count` and `blocklength`.
fn shape<N: Integer>(count: N, blocklength: N) -> Result<(usize, usize)> {
    Ok((count.size("count", MPI_ERR_COUNT)?, blocklength.size("blocklength", MPI_ERR_ARG)?))
}

/// Makes a type of `count` elements, one after another.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_contiguous(
    count: Count,
    oldtype: MPI_Datatype,
    newtype: Out<MPI_Datatype>,
) -> Outcome {
    let call = enter(&entry)?;
    let contents = Contents::of(MPI_COMBINER_CONTIGUOUS).with(&[count]);
    let count = count.size("count", MPI_ERR_COUNT).or_raise(&call)?;
    derive(&call, oldtype, newtype, contents, |old| old.contiguous(count)).or_raise(&call)
}

/// Makes a type of `count` equal blocks whose starts are `stride` elements apart.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_vector(
    count: Count,
    blocklength: Count,
    stride: Count,
    oldtype: MPI_Datatype,
    newtype: Out<MPI_Datatype>,
) -> Outcome {
    let call = enter(&entry)?;
    let contents = Contents::of(MPI_COMBINER_VECTOR).with(&[count, blocklength, stride]);
    let (count, len) = shape(count, blocklength).or_raise(&call)?;
    derive(&call, oldtype, newtype, contents, |old| old.vector(count, len, stride as isize))
        .or_raise(&call)
}

/// Makes a type of `count` equal blocks whose starts are `stride` bytes apart.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_create_hvector(
    count: Count,
    blocklength: Count,
    stride: ByteCount,
    oldtype: MPI_Datatype,
    newtype: Out<MPI_Datatype>,
) -> Outcome {
    let call = enter(&entry)?;
    let contents = Contents::of(MPI_COMBINER_HVECTOR).with(&[count, blocklength]).with(&[stride]);
    let (count, len) = shape(count, blocklength).or_raise(&call)?;
    derive(&call, oldtype, newtype, contents, |old| old.hvector(count, len, stride.wide() as isize))
        .or_raise(&call)
}

/// Makes a type of blocks of any lengths, at displacements counted in elements.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_indexed(
    count: Count,
    array_of_blocklengths: In<Count>,
    array_of_displacements: In<Count>,
    oldtype: MPI_Datatype,
    newtype: Out<MPI_Datatype>,
) -> Outcome {
    let call = enter(&entry)?;
    let blocks =
        Blocks::read(count, array_of_blocklengths, array_of_displacements).or_raise(&call)?;
    let pairs = blocks.pairs().or_raise(&call)?;
    derive(&call, oldtype, newtype, blocks.contents(MPI_COMBINER_INDEXED), |old| old.indexed(pairs))
        .or_raise(&call)
}

/// Makes a type of blocks of any lengths, at displacements counted in bytes.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_create_hindexed(
    count: Count,
    array_of_blocklengths: In<Count>,
    array_of_displacements: In<ByteCount>,
    oldtype: MPI_Datatype,
    newtype: Out<MPI_Datatype>,
) -> Outcome {
    let call = enter(&entry)?;
    let blocks =
        Blocks::read(count, array_of_blocklengths, array_of_displacements).or_raise(&call)?;
    let pairs = blocks.pairs().or_raise(&call)?;
    let contents = blocks.contents(MPI_COMBINER_HINDEXED);
    derive(&call, oldtype, newtype, contents, |old| old.hindexed(pairs)).or_raise(&call)
}

/// Makes a type of equal blocks, at displacements counted in elements.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_create_indexed_block(
    count: Count,
    blocklength: Count,
    array_of_displacements: In<Count>,
    oldtype: MPI_Datatype,
    newtype: Out<MPI_Datatype>,
) -> Outcome {
    let call = enter(&entry)?;
    let (blocks, len) = shape(count, blocklength).or_raise(&call)?;
    let places = array_of_displacements.slice(DISPLACEMENTS, blocks).or_raise(&call)?;
    let contents =
        Contents::of(MPI_COMBINER_INDEXED_BLOCK).with(&[count, blocklength]).with(places);
    derive(&call, oldtype, newtype, contents, |old| old.indexed(signed(places).map(|at| (len, at))))
        .or_raise(&call)
}

/// Makes a type of equal blocks, at displacements counted in bytes.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_create_hindexed_block(
    count: Count,
    blocklength: Count,
    array_of_displacements: In<ByteCount>,
    oldtype: MPI_Datatype,
    newtype: Out<MPI_Datatype>,
) -> Outcome {
    let call = enter(&entry)?;
    let (blocks, len) = shape(count, blocklength).or_raise(&call)?;
    let places = array_of_displacements.slice(DISPLACEMENTS, blocks).or_raise(&call)?;
    let contents =
        Contents::of(MPI_COMBINER_HINDEXED_BLOCK).with(&[count, blocklength]).with(places);
    derive(&call, oldtype, newtype, contents, |old| {
        old.hindexed(signed(places).map(|at| (len, at)))
    })
    .or_raise(&call)
}

/// Makes a type of blocks of any lengths and types, at displacements counted in bytes. Its extent
/// is padded as a C struct's is.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_create_struct(
    count: Count,
    array_of_blocklengths: In<Count>,
    array_of_displacements: In<ByteCount>,
    array_of_types: In<MPI_Datatype>,
    newtype: Out<MPI_Datatype>,
) -> Outcome {
    let call = enter(&entry)?;
    let blocks =
        Blocks::read(count, array_of_blocklengths, array_of_displacements).or_raise(&call)?;
    let mut contents = blocks.contents(MPI_COMBINER_STRUCT);
    let handles = array_of_types.slice("array_of_types", blocks.lengths.len()).or_raise(&call)?;
    for (index, &handle) in handles.iter().enumerate() {
        let named = |_| call.datatypes.get(&format!("array_of_types[{index}]"), handle);
        contents
            .datatypes
            .push((handle, call.datatypes.get("", handle).or_else(named).or_raise(&call)?));
    }
    let fields = blocks.pairs().or_raise(&call)?.zip(&contents.datatypes);
    let layout = Layout::structure(fields.map(|((len, at), (_, field))| (len, at, &field.layout)));
    let newtype = newtype.cell("newtype").or_raise(&call)?;
    newtype.set(call.new_datatype(layout, contents).or_raise(&call)?);
    Ok(())
}

/// Makes a type with the same data but another lower bound and extent, so that its elements follow
/// one another at another distance.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_create_resized(
    oldtype: MPI_Datatype,
    lb: ByteCount,
    extent: ByteCount,
    newtype: Out<MPI_Datatype>,
) -> Outcome {
    let call = enter(&entry)?;
    let contents = Contents::of(MPI_COMBINER_RESIZED).with(&[lb, extent]);
    let (lb, extent) = (lb.wide() as isize, extent.wide() as isize);
    derive(&call, oldtype, newtype, contents, |old| old.resized(lb, extent)).or_raise(&call)
}
