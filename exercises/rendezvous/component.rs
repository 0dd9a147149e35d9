//! The MTL `yours`: your protocol, with ready-made matching, over the BTLs.

use glass_exercise::mtl::Socket;

glass_pml::export_mtl!("yours", &[], |runtime| Socket::open(runtime).map(super::checks::assemble));
