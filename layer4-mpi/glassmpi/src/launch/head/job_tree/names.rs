//! The directory behind `MPI_Publish_name`. The first launcher of a tree keeps it.

use std::collections::HashMap;

use super::{field, refusal};

const MAX_NAMES: usize = 1 << 16;

#[derive(Default)]
pub struct Names(HashMap<String, String>);

impl Names {
    pub fn serve(&mut self, request: &str) -> String {
        let verb = field(request, "cmd").trim_end_matches("_name");
        let (service, port) = (field(request, "service"), field(request, "port"));
        let is_listed = self.0.contains_key(service);
        let outcome = match verb {
            "publish" if is_listed => Err("it is published already; unpublish it first"),
            "publish" if self.0.len() == MAX_NAMES => Err("there are too many; unpublish some"),
            "publish" => Ok(self.0.insert(service.into(), port.into())),
            _ if !is_listed => Err("no job of this mpiexec has published it"),
            "unpublish" => Ok(self.0.remove(service)),
            _ => return format!("cmd=lookup_result rc=0 port={}\n", self.0[service]),
        };
        match outcome {
            Ok(_) => format!("cmd={verb}_result rc=0\n"),
            Err(why) => refusal(verb, why),
        }
    }
}
