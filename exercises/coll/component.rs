//! Makes your component loadable, under the name `yours`.

use super::yours::{PARAMS, Yours};

glass_coll::export_coll!("yours", PARAMS, Yours::open);
