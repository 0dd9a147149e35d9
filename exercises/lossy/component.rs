//! Makes your BTL a component that the library can load, with the weather as its parameters.

use std::rc::Rc;

use glass_btl::mca::{Kind, Param};
use glass_btl::{Result, Runtime};

use super::given::{Wire, storm};
use super::yours::LossyBtl;

glass_btl::export_btl!("lossy", &[LOSS, SEED], open);

const LOSS: Param = Param {
    name: "btl_lossy_loss",
    default: "0",
    kind: Kind::Int(0, 50),
    level: 4,
    help: "The percentage of packets to lose. As many again are repeated or delayed.",
};
const SEED: Param = Param {
    name: "btl_lossy_seed",
    default: "1",
    kind: Kind::Int(0, i32::MAX as i64),
    level: 4,
    help: "Decides which packets those are.",
};

fn open(rank: &Rc<Runtime>) -> Result<LossyBtl> {
    let seed = (rank.params.int(&SEED)? as u64) << 32 | u64::from(rank.modex.me().0);
    Wire::open(rank, storm(rank.params.int(&LOSS)? as u8, seed)).map(LossyBtl::new)
}
