//! Takes from a process all that the namespaces alone would leave it.

use std::io;

use super::protocol::MAX_PROCESSES;
use super::sys::{self, Instruction, X86};

const SET_DUMPABLE: i32 = 4;
const DROP_FROM_BOUNDING_SET: i32 = 24;
const NO_NEW_PRIVILEGES: i32 = 38;
const CORE_BYTES: i32 = 4;
const PROCESSES: i32 = 6;

const ARCHITECTURE: u32 = if X86 { 0xc000_003e } else { 0xc000_00b7 };
const SOCKET: u32 = if X86 { 41 } else { 198 };
/// Calls of the x32 ABI have this bit.
const FIRST_FOREIGN_CALL: u32 = 0x4000_0000;
/// `add_key`, `request_key` and `keyctl` reach the user's keyrings. `io_uring_setup` would lead round this
/// filter. `syslog` reads the kernel's log, and `perf_event_open` and `bpf` can watch other processes.
const REFUSED_CALLS: [u32; 7] =
    if X86 { [248, 249, 250, 425, 103, 298, 321] } else { [217, 218, 219, 425, 116, 241, 280] };
/// Unix, IPv4, IPv6 and netlink. Some others, such as vsock, take no notice of a network namespace.
const SOCKET_FAMILIES: [u32; 4] = [1, 2, 10, 16];

/// Keeps a command from reading this process's memory and descriptors.
pub(super) fn forbid_tracing() -> io::Result<()> {
    sys::set_option(SET_DUMPABLE, 0)
}

/// For good, and for every descendant.
pub(super) fn give_up() -> io::Result<()> {
    sys::set_limit(CORE_BYTES, 0)?;
    match sys::set_limit(PROCESSES, MAX_PROCESSES.into()) {
        // The limit is lower already.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {}
        outcome => outcome?,
    }
    // Root would get these back with each `exec`. The first number that the kernel does not know ends them.
    for capability in 0.. {
        match sys::set_option(DROP_FROM_BOUNDING_SET, capability) {
            Err(error) if error.kind() == io::ErrorKind::InvalidInput && capability > 0 => break,
            outcome => outcome?,
        }
    }
    sys::clear_capabilities()?;
    sys::set_option(NO_NEW_PRIVILEGES, 1)?;
    sys::filter_system_calls(&filter())
}

fn filter() -> Vec<Instruction> {
    const CALL_AT: u32 = 0;
    const ARCHITECTURE_AT: u32 = 4;
    const FIRST_ARGUMENT_AT: u32 = 16;
    const ALLOW: u32 = 0x7fff_0000;
    const ENOSYS: u32 = 0x5_0000 | 38;
    const EAFNOSUPPORT: u32 = 0x5_0000 | 97;
    let load = |offset| Instruction(0x20, 0, 0, offset);
    let answer = |verdict| Instruction(0x06, 0, 0, verdict);
    let if_equal = |value, verdict| [Instruction(0x15, 0, 1, value), answer(verdict)];
    let unless_equal = |value, verdict| [Instruction(0x15, 1, 0, value), answer(verdict)];
    let if_at_least = |value, verdict| [Instruction(0x35, 0, 1, value), answer(verdict)];

    let mut program = vec![load(ARCHITECTURE_AT)];
    program.extend(unless_equal(ARCHITECTURE, ENOSYS));
    program.push(load(CALL_AT));
    program.extend(if_at_least(FIRST_FOREIGN_CALL, ENOSYS));
    program.extend(REFUSED_CALLS.into_iter().flat_map(|call| if_equal(call, ENOSYS)));
    program.extend(unless_equal(SOCKET, ALLOW));
    program.push(load(FIRST_ARGUMENT_AT));
    program.extend(SOCKET_FAMILIES.into_iter().flat_map(|family| if_equal(family, ALLOW)));
    program.push(answer(EAFNOSUPPORT));
    program
}
