//! What a launcher offers beside the exchange of entries: facts, a directory of names, and new jobs.
//!
//! A failure here is the caller's to report, so it is a sentence and not an [`Error`](crate::Error).

use std::env;
use std::fmt::Write;
use std::time::Duration;

use glass_os as os;

use super::pmi::{Pmi, field};
use super::singleton::Launcher;
use super::{Modex, Store};
use crate::Sleep;

/// Under this key, a spawned job finds the name of the port at which its parents wait.
const PARENT_KEY: &str = "glass-parent";

/// One program of a job that is to be spawned. Names and paths are bytes, as the kernel has them.
pub struct Program {
    /// The program's name, then its arguments.
    pub command: Vec<Vec<u8>>,
    /// How many processes run it.
    pub count: usize,
    /// Hints for the launcher, such as `host` and `wdir`.
    pub hints: Vec<(&'static str, Vec<u8>)>,
}

/// Something to ask the launcher, with [`Modex::poll_request`].
pub struct LauncherRequest {
    text: String,
    reply_name: &'static str,
    is_sent: bool,
}

impl LauncherRequest {
    fn new(text: String, reply_name: &'static str) -> LauncherRequest {
        LauncherRequest { text, reply_name, is_sent: false }
    }

    /// Lists `port` under `service`, for the jobs that share this one's launcher.
    pub fn publish_name(service: &[u8], port: &[u8]) -> LauncherRequest {
        let text = format!("cmd=publish_name service={} port={}", word(service), word(port));
        LauncherRequest::new(text, "publish_result")
    }

    /// Undoes [`LauncherRequest::publish_name`].
    pub fn unpublish_name(service: &[u8]) -> LauncherRequest {
        let text = format!("cmd=unpublish_name service={}", word(service));
        LauncherRequest::new(text, "unpublish_result")
    }

    /// Asks for the [port](LauncherReply::port) that is listed under `service`.
    pub fn look_up_name(service: &[u8]) -> LauncherRequest {
        LauncherRequest::new(format!("cmd=lookup_name service={}", word(service)), "lookup_result")
    }
}

/// What the launcher said to a request that it granted.
pub struct LauncherReply(String);

impl LauncherReply {
    /// Ours gives a reason in hex. Slurm reports some failures with `info=fail` and no `rc`.
    fn unless_refusal(reply: String) -> Result<LauncherReply, String> {
        if field(&reply, "rc").unwrap_or("0") == "0" && field(&reply, "info") != Ok("fail") {
            return Ok(LauncherReply(reply));
        }
        match field(&reply, "why").ok().and_then(|why| hex::decode(why).ok()) {
            Some(why) => Err(String::from_utf8_lossy(&why).into()),
            None => Err(format!("the launcher refused: {}", reply.trim_end())),
        }
    }

    /// The answer to [`LauncherRequest::look_up_name`].
    pub fn port(self) -> Result<Vec<u8>, String> {
        let port = field(&self.0, "port").ok().and_then(|port| hex::decode(port.get(1..)?).ok());
        port.ok_or_else(|| "the launcher has no port of ours under that name".into())
    }
}

impl Modex {
    /// Which of the launcher's programs this process runs, if it says.
    pub fn program_number(&self) -> Option<i32> {
        if let Some(pmix) = self.store.borrow_mut().pmix() {
            return pmix.program_number();
        }
        self.ask_for("cmd=get_appnum", "appnum")?.parse().ok().filter(|&number| number >= 0)
    }

    /// How many processes there is room for, if the launcher says. With none, it is one a core.
    pub fn universe_size(&self) -> Option<i32> {
        if let Some(pmix) = self.store.borrow_mut().pmix() {
            return pmix.universe_size();
        }
        if self.store.borrow_mut().launcher().is_none() {
            return os::cores().try_into().ok();
        }
        self.ask_for("cmd=get_universe_size", "size")?.parse().ok().filter(|&size| size > 0)
    }

    /// The port that [`Modex::spawn`] was given, if that is how this job began.
    pub fn parent_port(&self) -> Option<String> {
        env::var_os("PMI_SPAWNED").filter(|is_spawned| is_spawned != "0")?;
        let job = self.store.borrow_mut().launcher()?.job.clone();
        self.ask_for(&format!("cmd=get kvsname={job} key={PARENT_KEY}"), "value")
    }

    /// The request for a new job, whose [`Modex::parent_port`] is `port`.
    pub fn spawn(&self, programs: &[Program], port: &str) -> Result<LauncherRequest, String> {
        self.with_launcher(|launcher| {
            let text = spawn_request(programs, port, launcher.is_ours())?;
            Ok(LauncherRequest::new(text.trim_end().into(), "spawn_result"))
        })
    }

    /// Sends `request` when its turn comes, and returns the reply once that has come. It never
    /// blocks. Call it until then, with [`Modex::arm_launcher`] before each sleep.
    pub fn poll_request(
        &self,
        request: &mut LauncherRequest,
    ) -> Result<Option<LauncherReply>, String> {
        let LauncherRequest { text, reply_name, is_sent } = request;
        // A spawn goes to a launcher of our own, as it does with no launcher at all.
        if let Some(pmix) = self.store.borrow_mut().pmix()
            && let Some(port) = pmix.serve_name_request(text)
        {
            return Ok(Some(LauncherReply(format!("port={}", port?))));
        }
        let mut poll = |launcher: &mut Pmi| {
            *is_sent = *is_sent || launcher.try_send(text, reply_name)?;
            if *is_sent { launcher.take_reply(reply_name) } else { Ok(None) }
        };
        let reply = self.with_launcher(|launcher| poll(launcher).map_err(|it| it.to_string()))?;
        reply.map(LauncherReply::unless_refusal).transpose()
    }

    /// Has `sleep` end when the launcher may have answered.
    pub fn arm_launcher(&self, sleep: &mut Sleep) {
        let own = self.own_launcher.borrow().as_ref().and_then(|it| it.pmi.descriptor());
        own.or(self.store.borrow().descriptor()).inspect(|&socket| sleep.until_readable(socket));
        // Another thread may read this one's reply off the socket while it waits for its own.
        sleep.at_most(Duration::from_millis(50));
    }

    /// A launcher that does not know refuses, or answers -1.
    fn ask_for(&self, request: &str, key: &str) -> Option<String> {
        let reply = self.store.borrow_mut().launcher()?.ask(request).ok()?;
        field(&reply, key).ok().map(String::from)
    }

    fn with_launcher<T>(
        &self,
        talk: impl FnOnce(&mut Pmi) -> Result<T, String>,
    ) -> Result<T, String> {
        if let Some(launcher) = self.store.borrow_mut().launcher() {
            return talk(launcher);
        }
        match &mut *self.own_launcher.borrow_mut() {
            Some(launcher) => talk(&mut launcher.pmi),
            none => talk(&mut none.insert(Launcher::start()?).pmi),
        }
    }
}

/// Any bytes, as one word that is never empty.
fn word(bytes: &[u8]) -> String {
    format!("x{}", hex::encode(bytes))
}

/// The one request that takes many lines. Our own launcher takes its values in hex, and so any bytes.
fn spawn_request(programs: &[Program], port: &str, in_hex: bool) -> Result<String, String> {
    let mut request = String::new();
    for (place, Program { command, count, hints }) in programs.iter().enumerate() {
        let number = |number: usize| number.to_string().into_bytes();
        let mut fields = vec![
            ("nprocs".to_string(), number(*count)),
            ("execname".into(), command[0].clone()),
            ("totspawns".into(), number(programs.len())),
            ("spawnssofar".into(), number(place + 1)),
            ("argcnt".into(), number(command.len() - 1)),
        ];
        fields.extend((1..command.len()).map(|nth| (format!("arg{nth}"), command[nth].clone())));
        fields.push(("preput_num".into(), number(1)));
        fields.extend([
            ("preput_key_0".into(), PARENT_KEY.into()),
            ("preput_val_0".into(), port.into()),
        ]);
        fields.push(("info_num".into(), number(hints.len())));
        for (nth, (key, value)) in hints.iter().enumerate() {
            fields.push((format!("info_key_{nth}"), key.as_bytes().into()));
            fields.push((format!("info_val_{nth}"), value.clone()));
        }
        request += if in_hex { "mcmd=spawn\nencoding=hex\n" } else { "mcmd=spawn\n" };
        for (key, value) in fields {
            let value = if in_hex { hex::encode(value) } else { plain(value)? };
            writeln!(request, "{key}={value}").expect("a string takes any text");
        }
        request += "endcmd\n";
    }
    Ok(request)
}

fn plain(value: Vec<u8>) -> Result<String, String> {
    let text = String::from_utf8(value).ok();
    text.filter(|text| !text.is_empty() && !text.contains(['\n', '\\'])).ok_or_else(|| {
        "this launcher cannot pass on an argument that is empty, is not UTF-8, or has a newline \
         or a backslash; use Glass MPI's mpiexec"
            .into()
    })
}
