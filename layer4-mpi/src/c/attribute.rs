//! Attributes of communicators and datatypes. The functions at the end serve windows too.

use std::cell::Cell;
use std::ptr;

use crate::c::prelude::*;
use crate::objects::attribute::{DeleteFunction, Language, OnCopy, Value};

/// Makes a key for attributes of communicators.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_create_keyval(
    comm_copy_attr_fn: Callback<MPI_Comm_copy_attr_function>,
    comm_delete_attr_fn: Callback<MPI_Comm_delete_attr_function>,
    comm_keyval: Out<c_int>,
    extra_state: Out<c_void>,
) -> Outcome {
    let call = enter(&entry)?;
    create_keyval(&call, comm_copy_attr_fn, comm_delete_attr_fn, comm_keyval, extra_state)
        .or_raise(&call)
}

/// Frees a key. The attributes that use it stay.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_free_keyval(comm_keyval: Out<c_int>) -> Outcome {
    let call = enter(&entry)?;
    free_keyval::<MPI_Comm>(&call, comm_keyval).or_raise(&call)
}

/// Caches a value on a communicator.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_set_attr(
    comm: MPI_Comm,
    comm_keyval: c_int,
    attribute_val: Out<c_void>,
) -> Outcome {
    let call = enter(&entry)?;
    let language = take_language();
    let object = call.comm(comm).or_raise(&call)?;
    let key = call.keyvals.get::<MPI_Comm>(comm_keyval).or_raise(&call)?;
    object.attributes.set(comm, key, attribute_val.raw(), language).or_raise(&call)?;
    Ok(())
}

/// Stores a communicator's attribute in the pointer that `attribute_val` points to.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_get_attr(
    comm: MPI_Comm,
    comm_keyval: c_int,
    attribute_val: Out<c_void>,
    flag: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let language = take_language();
    let comm = call.comm(comm).or_raise(&call)?;
    let value = comm.attribute(&call, comm_keyval, language).or_raise(&call)?;
    report(value, attribute_val, flag).or_raise(&call)
}

/// Deletes a communicator's attribute.
#[mpi_call]
pub unsafe extern "C" fn MPI_Comm_delete_attr(comm: MPI_Comm, comm_keyval: c_int) -> Outcome {
    let call = enter(&entry)?;
    let object = call.comm(comm).or_raise(&call)?;
    let key = call.keyvals.get::<MPI_Comm>(comm_keyval).or_raise(&call)?;
    object.attributes.delete(comm, &key).or_raise(&call)?;
    Ok(())
}

/// Deprecated: use `MPI_Comm_create_keyval`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Keyval_create(
    copy_fn: Callback<MPI_Copy_function>,
    delete_fn: Callback<MPI_Delete_function>,
    keyval: Out<c_int>,
    extra_state: Out<c_void>,
) -> Outcome {
    let call = enter(&entry)?;
    create_keyval(&call, copy_fn, delete_fn, keyval, extra_state).or_raise(&call)
}

/// Deprecated: use `MPI_Comm_free_keyval`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Keyval_free(keyval: Out<c_int>) -> Outcome {
    let call = enter(&entry)?;
    free_keyval::<MPI_Comm>(&call, keyval).or_raise(&call)
}

/// Deprecated: use `MPI_Comm_set_attr`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Attr_put(
    comm: MPI_Comm,
    keyval: c_int,
    attribute_val: Out<c_void>,
) -> Outcome {
    let call = enter(&entry)?;
    let language = take_language();
    let object = call.comm(comm).or_raise(&call)?;
    let key = call.keyvals.get::<MPI_Comm>(keyval).or_raise(&call)?;
    object.attributes.set(comm, key, attribute_val.raw(), language).or_raise(&call)?;
    Ok(())
}

/// Deprecated: use `MPI_Comm_get_attr`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Attr_get(
    comm: MPI_Comm,
    keyval: c_int,
    attribute_val: Out<c_void>,
    flag: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let language = take_language();
    let comm = call.comm(comm).or_raise(&call)?;
    let value = comm.attribute(&call, keyval, language).or_raise(&call)?;
    report(value, attribute_val, flag).or_raise(&call)
}

/// Deprecated: use `MPI_Comm_delete_attr`.
#[mpi_call]
pub unsafe extern "C" fn MPI_Attr_delete(comm: MPI_Comm, keyval: c_int) -> Outcome {
    let call = enter(&entry)?;
    let object = call.comm(comm).or_raise(&call)?;
    let key = call.keyvals.get::<MPI_Comm>(keyval).or_raise(&call)?;
    object.attributes.delete(comm, &key).or_raise(&call)?;
    Ok(())
}

/// Makes a key for attributes of datatypes.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_create_keyval(
    type_copy_attr_fn: Callback<MPI_Type_copy_attr_function>,
    type_delete_attr_fn: Callback<MPI_Type_delete_attr_function>,
    type_keyval: Out<c_int>,
    extra_state: Out<c_void>,
) -> Outcome {
    let call = enter(&entry)?;
    create_keyval(&call, type_copy_attr_fn, type_delete_attr_fn, type_keyval, extra_state)
        .or_raise(&call)
}

/// Frees a key. The attributes that use it stay.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_free_keyval(type_keyval: Out<c_int>) -> Outcome {
    let call = enter(&entry)?;
    free_keyval::<MPI_Datatype>(&call, type_keyval).or_raise(&call)
}

/// Caches a value on a datatype.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_set_attr(
    datatype: MPI_Datatype,
    type_keyval: c_int,
    attribute_val: Out<c_void>,
) -> Outcome {
    let call = enter(&entry)?;
    let language = take_language();
    let object = call.datatypes.get("datatype", datatype).or_raise(&call)?;
    let key = call.keyvals.get::<MPI_Datatype>(type_keyval).or_raise(&call)?;
    object.attributes.set(datatype, key, attribute_val.raw(), language).or_raise(&call)?;
    Ok(())
}

/// Stores a datatype's attribute in the pointer that `attribute_val` points to.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_get_attr(
    datatype: MPI_Datatype,
    type_keyval: c_int,
    attribute_val: Out<c_void>,
    flag: Out<c_int>,
) -> Outcome {
    let call = enter(&entry)?;
    let language = take_language();
    let object = call.datatypes.get("datatype", datatype).or_raise(&call)?;
    let key = call.keyvals.get::<MPI_Datatype>(type_keyval).or_raise(&call)?;
    report(object.attributes.get(&key, language), attribute_val, flag).or_raise(&call)
}

/// Deletes a datatype's attribute.
#[mpi_call]
pub unsafe extern "C" fn MPI_Type_delete_attr(
    datatype: MPI_Datatype,
    type_keyval: c_int,
) -> Outcome {
    let call = enter(&entry)?;
    let object = call.datatypes.get("datatype", datatype).or_raise(&call)?;
    let key = call.keyvals.get::<MPI_Datatype>(type_keyval).or_raise(&call)?;
    object.attributes.delete(datatype, &key).or_raise(&call)?;
    Ok(())
}

thread_local! {
    static NEXT_CALL: Cell<Language> = const { Cell::new(Language::C) };
}

/// For bindings only: this thread's next call that makes a key, or sets or gets an attribute, is
/// Fortran's. The standard ABI has no way to say so.
#[unsafe(no_mangle)]
pub extern "C" fn glass_next_call_is_fortran(is_fortran: c_int) {
    NEXT_CALL.set(if is_fortran == 0 { Language::C } else { Language::Fortran });
}

/// Take it before any callback runs, since that may make calls of its own.
pub(super) fn take_language() -> Language {
    NEXT_CALL.replace(Language::C)
}

type CopyCallback<H> = unsafe extern "C" fn(H, c_int, Value, Value, Value, *mut c_int) -> c_int;
type DeleteCallback<H> = unsafe extern "C" fn(H, c_int, Value, Value) -> c_int;

/// `MPI_Comm_create_keyval`, for any kind of object. All kinds have the same markers.
pub(super) fn create_keyval<H: Handle + 'static>(
    call: &Call,
    copy_fn: Callback<CopyCallback<H>>,
    delete_fn: Callback<DeleteCallback<H>>,
    keyval: Out<c_int>,
    extra_state: Out<c_void>,
) -> Result {
    let (null_fn, dup_fn, state) = (0, 1, extra_state.raw());
    let on_copy = if copy_fn.is(Callback::at(null_fn)) {
        OnCopy::Omit
    } else if copy_fn.is(Callback::at(dup_fn)) {
        OnCopy::Share
    } else {
        let function = copy_fn.function("the copy function")?;
        OnCopy::Ask(Box::new(move |object, key, value| {
            let (mut copy, mut is_wanted): (Value, c_int) = (ptr::null_mut(), 0);
            let (object, place) = (H::from_bits(object), (&raw mut copy).cast());
            // SAFETY: C promised a function of this type, and both results outlive the call.
            let code = unsafe { function(object, key, state, value, place, &mut is_wanted) };
            (code, (is_wanted != 0).then_some(copy))
        }))
    };
    let mut on_delete: Option<Box<DeleteFunction>> = None;
    if let Some(function) = delete_fn.unless_null("the delete function")? {
        on_delete = Some(Box::new(move |object, key, value| {
            // SAFETY: C promised a function of this type, and the pointers are the program's own.
            unsafe { function(H::from_bits(object), key, value, state) }
        }));
    }
    keyval.cell("keyval")?.set(call.keyvals.create::<H>(take_language(), on_copy, on_delete)?);
    Ok(())
}

/// `MPI_Comm_free_keyval`, for any kind of object.
pub(super) fn free_keyval<H: Handle>(call: &Call, keyval: Out<c_int>) -> Result {
    let keyval = keyval.cell("keyval")?;
    call.keyvals.free::<H>(keyval.get())?;
    keyval.set(MPI_KEYVAL_INVALID);
    Ok(())
}

/// The results of `MPI_Comm_get_attr`, for any kind of object.
pub(super) fn report(found: Option<Value>, attribute_val: Out<c_void>, flag: Out<c_int>) -> Result {
    let attribute_val = attribute_val.cast::<Value>().cell("attribute_val")?;
    flag.set("flag", found.is_some().into())?;
    found.inspect(|&value| attribute_val.set(value));
    Ok(())
}
