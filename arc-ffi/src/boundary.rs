//! Raw pointers in, statuses out. The rest of the crate is safe code over these.

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use arc_core::{Code, Envelope, Error};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{ARC_BAD_CALL, ARC_DONE, ARC_PANIC, ARC_REFUSED, ARC_SHUT_DOWN, ArcStatus};

/// Holds the largest editor buffer with the usual escapes of JSON, and the largest image in base64.
const MAX_JSON_BYTES: usize = 80 << 20;

/// A status other than done, with the error for its envelope.
#[derive(Debug)]
pub(crate) struct Failure(pub ArcStatus, pub Error);

impl Failure {
    pub(crate) fn bad_call(message: String) -> Self {
        Self(ARC_BAD_CALL, Error::new(Code::InvalidArgument, message))
    }

    pub(crate) fn shut_down() -> Self {
        Self(ARC_SHUT_DOWN, Error::new(Code::Cancelled, "the host has shut down").with_hint("open another"))
    }

    pub(crate) fn panic() -> Self {
        Self(ARC_PANIC, Error::new(Code::Internal, "Arc panicked").with_hint("this is a bug in Arc"))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(ARC_REFUSED, error)
    }
}

/// A place through which a function hands something out. It holds null until it is filled.
pub(crate) struct Out<'a, T>(Option<&'a mut *mut T>, &'static str);

impl<T> Out<'_, T> {
    /// # Safety
    /// `place` is null or may be written.
    pub(crate) unsafe fn new(place: *mut *mut T, name: &'static str) -> Self {
        if !place.is_null() {
            // SAFETY: the caller's promise. Written before it is borrowed, since C may leave it uninitialised.
            unsafe { place.write(std::ptr::null_mut()) };
        }
        // SAFETY: null, or initialised just above.
        Self(unsafe { place.as_mut() }, name)
    }

    /// Fails before any work is done whose result would have nowhere to go.
    pub(crate) fn require(&self) -> Result<(), Failure> {
        if self.0.is_some() { Ok(()) } else { Err(null(self.1)) }
    }

    pub(crate) fn give_handle(self, handle: T) {
        if let Some(place) = self.0 {
            *place = Box::into_raw(Box::new(handle));
        }
    }
}

impl Out<'_, c_char> {
    pub(crate) fn give_json(self, value: &impl Serialize) {
        // JSON escapes NUL, so it is always a C string.
        let json = serde_json::to_vec(value).ok().and_then(|json| CString::new(json).ok());
        if let (Some(place), Some(json)) = (self.0, json) {
            *place = json.into_raw();
        }
    }

    /// Runs `work` and hands out its envelope, or that of its failure.
    pub(crate) fn reply(self, work: impl FnOnce() -> Result<Envelope, Failure>) -> ArcStatus {
        let (status, envelope) = match self.require().and_then(|()| guarded(work)) {
            Ok(envelope) => (if envelope.is_ok() { ARC_DONE } else { ARC_REFUSED }, envelope),
            Err(Failure(status, error)) => (status, error.into()),
        };
        self.give_json(&envelope);
        status
    }

    /// Runs `open` and hands out its handle, or else an envelope here if the caller wants one.
    pub(crate) fn open<T>(self, handle: Out<'_, T>, open: impl FnOnce() -> Result<T, Failure>) -> ArcStatus {
        match handle.require().and_then(|()| guarded(open)) {
            Ok(opened) => {
                handle.give_handle(opened);
                ARC_DONE
            }
            Err(Failure(status, error)) => {
                self.give_json(&Envelope::from(error));
                status
            }
        }
    }
}

pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Failure::panic()))
}

fn null(name: &str) -> Failure {
    Failure::bad_call(format!("`{name}` is a null pointer"))
}

/// # Safety
/// `pointer` is null, or came from [`Out::give_handle`] and is not freed during `'a`.
pub(crate) unsafe fn handle<'a, T>(pointer: *const T, name: &str) -> Result<&'a T, Failure> {
    // SAFETY: the caller's promise.
    unsafe { pointer.as_ref() }.ok_or_else(|| null(name))
}

/// # Safety
/// `pointer` is null, or came from [`Out::give_handle`] and is never used again.
pub(crate) unsafe fn free<T>(pointer: *mut T) {
    // SAFETY: the caller's promise.
    let handle = (!pointer.is_null()).then(|| unsafe { Box::from_raw(pointer) });
    let _ = catch_unwind(AssertUnwindSafe(|| drop(handle)));
}

/// # Safety
/// `pointer` is null, or a NUL-terminated string that lives for `'a`.
pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str, Failure> {
    if pointer.is_null() {
        return Err(null(name));
    }
    // SAFETY: the caller's promise.
    let text = unsafe { CStr::from_ptr(pointer) }.to_str();
    text.map_err(|error| Failure::bad_call(format!("`{name}` is not UTF-8: {error}")))
}

/// # Safety
/// As for [`text`].
pub(crate) unsafe fn json<T: DeserializeOwned>(pointer: *const c_char, name: &str) -> Result<T, Failure> {
    // SAFETY: the caller's promise.
    let text = unsafe { text(pointer, name) }?;
    if text.len() > MAX_JSON_BYTES {
        return Err(
            Error::new(Code::TooLarge, format!("`{name}` is over {} MiB", MAX_JSON_BYTES >> 20)).into()
        );
    }
    arc_core::tools::check_json_size(text.as_bytes())?;
    serde_json::from_str(text)
        .map_err(|error| Failure::bad_call(format!("`{name}` is wrong: {:.400}", error.to_string())))
}

#[test]
fn a_panic_becomes_a_status_and_an_envelope() {
    let mut reply = std::ptr::null_mut();
    // SAFETY: `reply` is a local, which then holds a string from `CString::into_raw`.
    let (status, reply) =
        unsafe { (Out::new(&raw mut reply, "reply").reply(|| panic!("a bug")), CString::from_raw(reply)) };
    let envelope: Envelope = serde_json::from_slice(reply.as_bytes()).unwrap();
    assert_eq!((status, envelope.error().map(Error::code)), (ARC_PANIC, Some(Code::Internal)));
}
