//! Which functions could this process call?

use std::ffi::{c_int, c_void};
use std::slice;

const DT_NULL: usize = 0;
const DT_STRTAB: usize = 5;
const DT_STRSZ: usize = 10;

type Test<'a> = &'a mut dyn FnMut(&[u8]) -> bool;

/// Does `test` hold for the program or for any loaded library? It gets the names that one imports and
/// exports, each ending in a zero byte.
pub fn any_loaded_names(mut test: Test) -> bool {
    unsafe extern "C" fn look(file: *mut libc::dl_phdr_info, _: usize, test: *mut c_void) -> c_int {
        // SAFETY: the loader describes a file that stays loaded meanwhile, and passes `test` on.
        unsafe { names_in(&*file).is_some_and(&mut *test.cast::<Test>()).into() }
    }
    // SAFETY: `test` outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(look), (&raw mut test).cast()) != 0 }
}

/// # Safety
/// `file` describes a loaded file.
unsafe fn names_in(file: &libc::dl_phdr_info) -> Option<&[u8]> {
    let shift = file.dlpi_addr as usize;
    // SAFETY: the headers, the dynamic section and the table that it points to are all mapped.
    unsafe {
        let segments = slice::from_raw_parts(file.dlpi_phdr, file.dlpi_phnum.into());
        let dynamic = segments.iter().find(|it| it.p_type == libc::PT_DYNAMIC)?;
        let first = (shift + dynamic.p_vaddr as usize) as *const [usize; 2];
        let entries = (0..).map(|index| *first.add(index)).take_while(|[tag, _]| *tag != DT_NULL);
        let value = |wanted| entries.clone().find(|[tag, _]| *tag == wanted).map(|[_, it]| it);
        // The loader shifts the address only where it can write the section.
        let table = value(DT_STRTAB).map(|it| if it < shift { it + shift } else { it })?;
        Some(slice::from_raw_parts(table as *const u8, value(DT_STRSZ)?))
    }
}
