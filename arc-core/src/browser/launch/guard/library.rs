//! A library that is preloaded into chromedriver on Linux, so that it accepts only Arc's connections.
//!
//! The driver listens on loopback, where every user can reach it, and runs any program that a client
//! names as the browser. It has no authentication: `--url-base` shows in `ps`, and its WebSocket
//! endpoint ignores it. With this library, a connection must begin with a token that is only in the
//! driver's environment, which other users cannot read. The build script compiles it on its own.

#![cfg_attr(not(test), no_std)]
#![expect(unsafe_code, reason = "it stands in for functions of the C library")]

use core::ffi::{CStr, c_char, c_int, c_void};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, Ordering};

#[cfg(not(test))]
#[path = "protocol.rs"]
mod protocol;

use protocol::{GREETING, TOKEN_BYTES, TOKEN_VARIABLE};

#[cfg(test)]
use super::protocol;

const RTLD_NEXT: *mut c_void = -1_isize as *mut c_void;
const IPPROTO_TCP: c_int = 6;
const TCP_DEFER_ACCEPT: c_int = 9;
const MSG_DONTWAIT: c_int = 0x40;
const DEFER_SECONDS: c_int = 60;

static TOKEN: AtomicPtr<c_char> = AtomicPtr::new(null_mut());

#[link(name = "c")]
unsafe extern "C" {
    fn close(fd: c_int) -> c_int;
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    fn getenv(name: *const c_char) -> *mut c_char;
    fn recv(fd: c_int, buffer: *mut c_void, length: usize, flags: c_int) -> isize;
    fn setsockopt(fd: c_int, level: c_int, name: c_int, value: *const c_void, length: u32) -> c_int;
    fn unsetenv(name: *const c_char) -> c_int;
    fn write(fd: c_int, buffer: *const u8, length: usize) -> isize;
}

/// Takes the token out of the environment, and has the kernel hold back each connection until it has
/// sent something, so that a silent one delays nobody.
#[cfg_attr(not(test), unsafe(no_mangle))]
extern "C" fn listen(fd: c_int, backlog: c_int) -> c_int {
    // SAFETY: The names are C strings, the buffers have the lengths given, and the next `listen` has this
    // type. `unsetenv` frees nothing, so the token stays where it is. No child has been started yet.
    unsafe {
        let token = getenv(TOKEN_VARIABLE.as_ptr());
        if !token.is_null() {
            TOKEN.store(token, Ordering::Release);
            // The browser inherits neither.
            unsetenv(TOKEN_VARIABLE.as_ptr());
            unsetenv(c"LD_PRELOAD".as_ptr());
            write(1, GREETING.as_ptr(), GREETING.len());
        }
        let seconds = DEFER_SECONDS;
        setsockopt(fd, IPPROTO_TCP, TCP_DEFER_ACCEPT, (&raw const seconds).cast(), size_of::<c_int>() as u32);
        let next: extern "C" fn(c_int, c_int) -> c_int =
            core::mem::transmute(dlsym(RTLD_NEXT, c"listen".as_ptr()));
        next(fd, backlog)
    }
}

#[cfg_attr(not(test), unsafe(no_mangle))]
extern "C" fn accept(fd: c_int, address: *mut c_void, length: *mut u32) -> c_int {
    accept4(fd, address, length, 0)
}

/// Closes connections until one begins with the token, or none is left.
#[cfg_attr(not(test), unsafe(no_mangle))]
extern "C" fn accept4(fd: c_int, address: *mut c_void, length: *mut u32, flags: c_int) -> c_int {
    type Accept = extern "C" fn(c_int, *mut c_void, *mut u32, c_int) -> c_int;
    // SAFETY: The name is a C string, and the next `accept4` has this type.
    let next: Accept = unsafe { core::mem::transmute(dlsym(RTLD_NEXT, c"accept4".as_ptr())) };
    loop {
        let connection = next(fd, address, length, flags);
        if connection < 0 || begins_with_token(connection) {
            return connection;
        }
        // SAFETY: Nobody else has seen this descriptor.
        unsafe { close(connection) };
    }
}

fn begins_with_token(connection: c_int) -> bool {
    let (token, mut given) = (TOKEN.load(Ordering::Acquire), [0_u8; TOKEN_BYTES]);
    if token.is_null() {
        return false;
    }
    // SAFETY: The buffer has the length given, and the token is a C string that is never freed.
    let (count, token) = unsafe {
        (
            recv(connection, given.as_mut_ptr().cast(), TOKEN_BYTES, MSG_DONTWAIT),
            CStr::from_ptr(token).to_bytes(),
        )
    };
    // It takes as long wherever they differ.
    let difference = token.iter().zip(given).fold(0, |bits, (expected, found)| bits | (expected ^ found));
    count == TOKEN_BYTES as isize && token.len() == TOKEN_BYTES && difference == 0
}

#[cfg(not(test))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}
