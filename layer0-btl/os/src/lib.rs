//! What do the kernel and the processor offer?
//!
//! Here is every system call that the standard library does not make for us. Where there is no kernel,
//! `wasm.rs` answers the same questions. This crate serves the library itself, and any release may
//! change it.
#![allow(unsafe_code)]

mod cache;
mod sleep;
mod valgrind;

pub use cache::prefetch_for_write;
pub use sleep::Sleep;
pub use valgrind::mark_as_set;

/// The number by which a process knows an open socket, pipe or file.
pub type Descriptor = std::ffi::c_int;

/// What a process is to the launcher that its environment names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Whatever the environment says holds.
    Inherited,
    /// It is the rank, but a wrapper closed its descriptors, and these replace them.
    Renewed {
        /// In place of `PMI_FD`.
        pmi: Descriptor,
        /// The private channel.
        channel: Descriptor,
    },
    /// Another process is the rank, and this one is a job of its own.
    Outsider,
}

cfg_if::cfg_if! {
    if #[cfg(target_family = "wasm")] {
        mod wasm;

        use wasm::poll;
        pub use wasm::*;
    } else {
        mod ancestors;
        mod clock;
        mod cores;
        mod descriptor;
        mod descriptor_server;
        mod doorbell;
        mod errno;
        mod fence;
        mod foreign;
        mod futex;
        mod hardware;
        mod launcher_socket;
        mod library;
        mod lifeline;
        mod mutex;
        mod namespace;
        mod other_process;
        mod poll;
        mod process;
        mod region;
        mod rights;
        mod single_copy;
        mod socket;
        mod symbols;
        mod thread;

        pub use ancestors::{ancestors_library, is_below_an_mpi_program, is_typed_in, socket_of};
        pub use clock::{Instant, coarse_tick, processor_time};
        pub use cores::{affinity, cores, cores_if_unbound, current_core, yield_core};
        pub use descriptor::{above_stdio, is_out_of_descriptors};
        pub use descriptor_server::{DescriptorRequest, DescriptorServer, standing};
        pub use doorbell::{Doorbell, NamedDoorbell};
        use errno::check;
        pub use fence::fence_all_threads;
        pub use foreign::{exit_at_once, free};
        pub use futex::{sleep_on, wake_all};
        pub use hardware::Hardware;
        pub use launcher_socket::LauncherSocket;
        pub use library::{file_mentions, library_file, load_symbol, mapped_code, program_file};
        pub use lifeline::{die_when_pipe_closes, is_lifeline_held};
        pub use mutex::Mutex;
        pub use namespace::{pid_namespace, sharing_domain};
        pub use process::{host_identity, host_name, random, this_thread, thread_id};
        pub use other_process::{MOST_SPANS, Span, copy_with};
        pub use region::{RegionKey, SharedRegion};
        pub use single_copy::read_memory_of;
        pub use socket::{copy_socket, receive_now, unanswered_for};
        pub use symbols::any_loaded_names;
        pub use thread::{bind_this_thread, spawn_without_signals, with_signals_blocked};
    }
}
