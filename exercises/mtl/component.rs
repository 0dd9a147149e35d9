//! Makes your MTL loadable, under the name `yours`.

use glass_exercise::mtl::Socket;

glass_pml::export_mtl!("yours", &[], |runtime| Socket::open(runtime).map(super::yours::Yours::new));
