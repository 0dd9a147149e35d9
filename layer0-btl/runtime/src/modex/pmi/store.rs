//! The launcher as the store of the entries: its key-value space, and its barrier.

use glass_os::Descriptor;

use super::{Pmi, field};
use crate::modex::Store;
use crate::{Error, Result};

/// Slurm reads 1,024 bytes for a whole line, so an entry travels in parts. Each costs a round trip
/// for every peer that asks, so they are as long as they can be, and most entries need only one.
const MOST_DIGITS: usize = 1023 - "cmd=put kvsname= key=glass-4294967295-2047 value=+\n".len();
/// The longest name of a job that Slurm and Hydra advertise.
const MAX_JOB_NAME: usize = 256;
/// Ends every part but the last.
const MORE: char = '+';
/// An entry of under a megabyte.
const MOST_PARTS: usize = 2048;

impl Store for Pmi {
    fn put(&mut self, entry: &[u8]) -> Result<()> {
        let part_len = (MOST_DIGITS - self.job.len().min(MAX_JOB_NAME)) / 2;
        let mut parts = entry.chunks(part_len).map(hex::encode).enumerate().peekable();
        while let Some((number, mut part)) = parts.next() {
            part.extend(parts.peek().map(|_| MORE));
            let (job, rank) = (&self.job, self.rank);
            self.ask(&format!("cmd=put kvsname={job} key=glass-{rank}-{number} value={part}"))?;
        }
        Ok(())
    }

    fn get(&mut self, rank: u32) -> Result<Vec<u8>> {
        self.wait_for_start_of(rank)?;
        let mut digits = String::new();
        let damaged =
            |why: &str| Error::Launcher(format!("rank {rank}'s modex entry is damaged: {why}"));
        for number in 0..MOST_PARTS {
            let job = &self.job;
            let reply = self.ask(&format!("cmd=get kvsname={job} key=glass-{rank}-{number}"))?;
            let part = field(&reply, "value")?;
            digits += part.trim_end_matches(MORE);
            if !part.ends_with(MORE) {
                return hex::decode(digits).map_err(|why| damaged(&why.to_string()));
            }
        }
        Err(damaged("it has no end"))
    }

    fn enter_barrier(&mut self) -> Result<()> {
        self.in_barrier = true;
        // With sessions, a process that never uses MPI is no fault.
        let is_optional = self.started_alone && self.is_ours();
        self.tell(if is_optional { "cmd=barrier_in optional=1" } else { "cmd=barrier_in" })
    }

    fn barrier_is_over(&mut self) -> Result<bool> {
        self.read_what_has_come()?;
        Ok(!self.in_barrier)
    }

    fn descriptor(&self) -> Option<Descriptor> {
        Some(self.socket.get_ref().descriptor())
    }

    fn launcher(&mut self) -> Option<&mut Pmi> {
        Some(self)
    }

    fn finalize(&mut self) -> Result<()> {
        self.ask("cmd=finalize").map(drop)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::{io, thread};

    use pretty_assertions::assert_eq;

    use super::*;
    use crate::ModexEntry;
    use crate::modex::pmi::MAX_REPLY;

    /// Asks for an entry from a launcher that says `replies` whatever it is asked, and then no more.
    fn get_from(replies: &[u8]) -> Result<Vec<u8>> {
        let [ours, launcher] = glass_os::LauncherSocket::pair().unwrap();
        thread::scope(|scope| {
            scope.spawn(|| io::copy(&mut &launcher, &mut io::sink()));
            scope.spawn(|| (&launcher).write_all(replies).map(|()| launcher.stop_writing()));
            let mut pmi = Pmi::over(ours, "job".into());
            pmi.enter_barrier().and_then(|()| pmi.get(1))
        })
    }

    #[test]
    fn damaged_replies_give_bytes_or_a_sentence() {
        let replies = b"cmd=barrier_out rc=0\ncmd=get_result rc=0 value=0100000061+\n\
                        cmd=get_result rc=0 value=0100000062\n";
        assert_eq!(
            ModexEntry::from_bytes(&get_from(replies).unwrap()).unwrap().get("a"),
            Some(&b"b"[..])
        );
        let mut random = fastrand::Rng::with_seed(1);
        let (mut entries, mut refusals) = (0, 0);
        for _ in 0..1000 {
            let mut replies = replies.to_vec();
            for _ in 0..random.usize(1..3) {
                let byte = *random.choice(b"0f+= \n\0\xff").unwrap();
                *random.choice(replies.iter_mut()).unwrap() = byte;
            }
            match get_from(&replies).map(|bytes| (ModexEntry::from_bytes(&bytes), bytes)) {
                Ok((Some(entry), bytes)) => {
                    assert!(entry.to_bytes().len() <= bytes.len());
                    entries += 1;
                }
                Ok((None, _)) | Err(Error::Launcher(_)) => refusals += 1,
                Err(other) => panic!("{other}"),
            }
        }
        assert!(entries > 20 && refusals > 20, "{entries} entries and {refusals} refusals");
    }

    #[test]
    fn a_part_fills_slurms_line_and_no_more() {
        let [ours, launcher] = glass_os::LauncherSocket::pair().unwrap();
        (&launcher).write_all("cmd=put_result rc=0\n".repeat(3).as_bytes()).unwrap();
        Pmi::over(ours, "j".repeat(40)).put(&[7; 1000]).unwrap();
        let said = io::read_to_string(&launcher).unwrap();
        let lengths = Vec::from_iter(said.split_inclusive('\n').map(str::len));
        assert!(matches!(lengths[..], [1000..1024, 1000..1024, _]), "{lengths:?}");
    }

    #[test]
    fn a_line_or_an_entry_with_no_end_is_refused() {
        let parts = "cmd=get_result rc=0 value=00+\n".repeat(2 * MOST_PARTS);
        let refusal = get_from(parts.as_bytes()).unwrap_err();
        assert_eq!(refusal.to_string(), "rank 1's modex entry is damaged: it has no end");
        let line = format!("cmd=get_result rc=0 value={}\n", "00".repeat(MAX_REPLY as usize));
        assert!(get_from(line.as_bytes()).is_err());
    }
}
