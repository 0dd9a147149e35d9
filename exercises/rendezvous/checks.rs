//! The stages. They are in `exercises/kit/src/mtl/stages.rs`, since any MTL must pass them.

use glass_exercise::Stage;
use glass_exercise::mtl::stages::{
    crowded, long, patient, reordered, short, synchronous, truncated,
};
use glass_exercise::mtl::{Assembled, Socket};

use super::yours::Rendezvous;

pub fn assemble(socket: Socket) -> Assembled {
    Assembled::with_protocol(socket, Rendezvous::default())
}

pub fn stages() -> Vec<Stage> {
    let stages = [short, long, patient, synchronous, truncated, crowded, reordered];
    stages.map(|stage| stage(|socket| Box::new(assemble(socket)))).into()
}
