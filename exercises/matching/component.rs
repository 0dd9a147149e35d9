//! The MTL `yours`: your queues, with a ready-made protocol over the BTLs.

use std::rc::Rc;

use glass_btl::{Result, Runtime};
use glass_exercise::mtl::{Assembled, Socket};

glass_pml::export_mtl!("yours", &[], open);

fn open(runtime: &Rc<Runtime>) -> Result<Assembled> {
    Ok(Assembled::with_matching(Socket::open(runtime)?, super::yours::Queues::empty()))
}
