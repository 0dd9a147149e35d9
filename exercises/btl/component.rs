//! Makes your BTL a component that the library can load.

glass_btl::export_btl!("yours", &[], super::yours::UnixBtl::open);
