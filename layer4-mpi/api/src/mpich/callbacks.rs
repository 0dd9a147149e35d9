//! For each kind of callback, `adapt_NAME`, which calls the program's function with MPICH's values.

use super::{Mpich, standard};
use crate::*;

impl Mpich<'_> {
    /// What goes into a header, and what into a source.
    pub(super) fn adapters(&self) -> (String, String) {
        let (mut header, mut source) = (String::new(), String::new());
        for callback in &self.api.callbacks {
            for &form in self.api.forms(callback) {
                let name = format!("{}{}", callback.name, form.suffix());
                header += &format!("Adapter adapt_{name};\n");
                source += &self.adapter(callback, form, &name);
            }
        }
        (header, source)
    }

    fn adapter(&self, callback: &Function, form: Form, name: &str) -> String {
        let (mut before, mut arguments, mut after) = (String::new(), Vec::new(), String::new());
        for (index, it) in callback.parameters_of(form).enumerate() {
            let (word, kind, name) = (format!("words[{index}]"), self.type_of(it), it.name);
            let (ours, translate) = (standard(kind.c), format!("theirs_{}", kind.name));
            arguments.push(if kind.class == Class::Status {
                before += &format!(
                    "    MPI_Status {name};\n    theirs_status((void *){word}, &{name});\n"
                );
                after += &format!("    ours_status(&{name}, (void *){word});\n");
                format!("&{name}")
            } else if self.differs(kind) && it.is_by_address {
                format!("&({}){{{translate}(*({ours} *){word})}}", kind.c)
            } else if self.differs(kind) {
                format!("{translate}(({ours}){word})")
            } else {
                let declaration = c::declaration(self.api, it, form);
                format!("({}){word}", declaration.trim_end_matches(name))
            });
        }
        let call = format!("(({name} *)function)({})", arguments.join(", "));
        let result = match callback.returns {
            Some(_) => format!("({call}, 0)"),
            None => format!("ours_error({call})"),
        };
        format!(
            "\nint adapt_{name}(void *function, const Word *words) {{\n\
             {before}    int result = {result};\n{after}    return result;\n}}\n"
        )
    }
}
