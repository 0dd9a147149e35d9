//! Values that a program caches on communicators, datatypes and windows.
//!
//! A key's callbacks may call MPI again, even on the same object. So no borrow is held across one,
//! and an attribute is looked for afresh after it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use crate::abi::*;
use crate::base::error::{Error, Result, require};
use crate::base::lock::call_user;

/// An attribute's value. The library never looks behind it.
pub type Value = *mut c_void;

/// Whose call or callback it is. Fortran's attributes are integers, and C sees them by address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Fortran,
}

/// The numbers below this are the predefined keys'.
const FIRST_KEYVAL: c_int = 4096;

/// What happens to an attribute when its object is duplicated.
pub enum OnCopy {
    Omit,
    Share,
    Ask(Box<CopyFunction>),
}

/// Given the old object's handle, the key and the value, returns a code and the copy, if any.
type CopyFunction = dyn Fn(usize, c_int, Value) -> (c_int, Option<Value>);
/// Given the object's handle, the key and the value, returns a code.
pub type DeleteFunction = dyn Fn(usize, c_int, Value) -> c_int;

/// A key. It lives until the program has freed it and its last attribute is gone.
pub struct Keyval {
    number: c_int,
    /// The kind of object that it was made for.
    kind: &'static Kind,
    /// That of its callbacks.
    language: Language,
    on_copy: OnCopy,
    on_delete: Option<Box<DeleteFunction>>,
    living: Rc<Living>,
}

type Living = RefCell<HashMap<c_int, Weak<Keyval>>>;

impl Drop for Keyval {
    fn drop(&mut self) {
        self.living.borrow_mut().remove(&self.number);
    }
}

/// Every key that the program has made. No number is used twice.
#[derive(Default)]
pub struct Keyvals {
    made: Cell<c_int>,
    living: Rc<Living>,
    not_freed: RefCell<HashMap<c_int, Rc<Keyval>>>,
}

impl Keyvals {
    /// Makes a key for objects whose handles are `H`.
    pub fn create<H: Handle>(
        &self,
        language: Language,
        on_copy: OnCopy,
        on_delete: Option<Box<DeleteFunction>>,
    ) -> Result<c_int> {
        let why = "every key number has been used; make a key once, and keep it";
        let number = FIRST_KEYVAL.checked_add(self.made.get());
        let number = number.ok_or_else(|| Error::new(MPI_ERR_KEYVAL, why))?;
        self.made.set(self.made.get() + 1);
        let living = self.living.clone();
        let key = Rc::new(Keyval { number, kind: H::KIND, language, on_copy, on_delete, living });
        self.living.borrow_mut().insert(number, Rc::downgrade(&key));
        self.not_freed.borrow_mut().insert(number, key);
        Ok(number)
    }

    /// The key with this number, if it suits objects whose handles are `H`.
    pub fn get<H: Handle>(&self, number: c_int) -> Result<Rc<Keyval>> {
        let key = self.living.borrow().get(&number).and_then(Weak::upgrade);
        let key = key.ok_or_else(|| no_such_key(number))?;
        let (made_for, wanted) = (key.kind.noun, H::KIND.noun);
        let why = format_args!("the keyval was made for a {made_for}; make one for a {wanted}");
        require(made_for == wanted, MPI_ERR_KEYVAL, why).map(|()| key)
    }

    /// A delete callback often frees its own key, so a key may be freed again while it lives.
    pub fn free<H: Handle>(&self, number: c_int) -> Result {
        let _key = self.get::<H>(number)?;
        self.not_freed.borrow_mut().remove(&number);
        Ok(())
    }
}

fn no_such_key(number: c_int) -> Error {
    let why = match number {
        MPI_KEYVAL_INVALID => format_args!("the keyval is MPI_KEYVAL_INVALID; create one first"),
        MPI_TAG_UB..=MPI_UNIVERSE_SIZE | MPI_WIN_BASE..=MPI_WIN_MODEL => {
            format_args!(
                "the keyval {number} is predefined: only read it, from its own kind of object"
            )
        }
        _ => format_args!("the keyval is {number}, which was freed or never created"),
    };
    Error::new(MPI_ERR_KEYVAL, why)
}

/// One object's attributes, oldest first.
#[derive(Default)]
pub struct Attributes(RefCell<Vec<Rc<Attribute>>>);

struct Attribute {
    key: Rc<Keyval>,
    value: Value,
    set_in: Language,
    /// Its delete callback is running, and must not be started again.
    is_going: Cell<bool>,
}

impl Attribute {
    fn seen_from(&self, language: Language) -> Value {
        match (self.set_in, language) {
            // On a little-endian processor this points to the value as an `int` too.
            (Language::Fortran, Language::C) => (&raw const self.value).cast_mut().cast(),
            _ => self.value,
        }
    }
}

impl Attributes {
    pub fn get(&self, key: &Keyval, language: Language) -> Option<Value> {
        self.find(key).map(|attribute| attribute.seen_from(language))
    }

    /// Deletes any value that `key` has on `object`, whose attributes these are, and sets another.
    pub fn set(
        &self,
        object: impl Handle,
        key: Rc<Keyval>,
        value: Value,
        set_in: Language,
    ) -> Result {
        self.delete(object, &key)?;
        let mut all = self.0.borrow_mut();
        all.retain(|attribute| attribute.key.number != key.number);
        all.push(Rc::new(Attribute { key, value, set_in, is_going: Cell::new(false) }));
        Ok(())
    }

    /// If the key's callback fails, the attribute stays.
    pub fn delete(&self, object: impl Handle, key: &Keyval) -> Result {
        let Some(attribute) = self.find(key) else { return Ok(()) };
        if let Some(on_delete) = &key.on_delete
            && !attribute.is_going.replace(true)
        {
            let value = attribute.seen_from(key.language);
            let code = call_user(|| on_delete(object.bits(), key.number, value));
            attribute.is_going.set(false);
            Error::check_code(code)?;
        }
        self.0.borrow_mut().retain(|other| !Rc::ptr_eq(other, &attribute));
        Ok(())
    }

    /// Deletes the newest first, and stops at a callback that fails.
    pub fn delete_all(&self, object: impl Handle) -> Result {
        let newest_key = || self.0.borrow().last().map(|attribute| attribute.key.clone());
        while let Some(key) = newest_key() {
            self.delete(object, &key)?;
        }
        Ok(())
    }

    /// Gives `new`, a duplicate of `old`, the attributes that ask to be copied. If a callback
    /// fails, the copies so far are deleted.
    pub fn copy_to<H: Handle>(&self, old: H, copies: &Attributes, new: H) -> Result {
        let originals = self.0.borrow().clone();
        let copied = originals.iter().try_for_each(|original| {
            let key = &original.key;
            let value = original.seen_from(key.language);
            let (code, copy) = match &key.on_copy {
                OnCopy::Omit => (MPI_SUCCESS, None),
                OnCopy::Share => (MPI_SUCCESS, Some(value)),
                OnCopy::Ask(copy) => call_user(|| copy(old.bits(), key.number, value)),
            };
            Error::check_code(code)?;
            match copy {
                // The copy must not point into the original, which may be deleted first.
                Some(same) if same == value => {
                    copies.set(new, key.clone(), original.value, original.set_in)
                }
                Some(other) => copies.set(new, key.clone(), other, key.language),
                None => Ok(()),
            }
        });
        // The first failure is the one to report.
        copied.inspect_err(|_| drop(copies.delete_all(new)))
    }

    fn find(&self, key: &Keyval) -> Option<Rc<Attribute>> {
        self.0.borrow().iter().find(|attribute| attribute.key.number == key.number).cloned()
    }
}
